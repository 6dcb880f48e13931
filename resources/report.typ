// The report on a case.
#import "style.typ": *
#let stated(value) = if value == "" { text(fill: colours.muted)[not stated] } else { value }
#let (details, validation, settings) = (data.details, data.validation, data.settings)

#show: paper.with("Signature comparison report", [
  #if details.identifier != "" [Case #details.identifier.clusters().slice(0, calc.min(40, details.identifier.clusters().len())).join() ·]
  Report #data.identifier #h(1fr) #if data.generated [Generated signatures ·] *DRAFT*
])

#pair(
  facts(("Case", stated(details.identifier)), ("Known writer", stated(details.known_writer)), ("Examiner", stated(details.examiner))),
  facts(("Report", data.identifier), ("Date", data.date), ("References", [#data.references distinct])),
)

#if data.generated {
  notice[*Demonstration.* This case began with signatures that a program generated. They belong to no person.]
}

= The question
Is each questioned signature consistent with the known writer's reference signatures? A program measured how
closely each one follows the references, and compared that with a threshold that the examiner chose.

= Findings
#let verdict(finding) = {
  set par(spacing: 0.6em)
  text(13pt, weight: "semibold", fill: colours.at(finding.decision), finding.headline)
  parbreak()
  finding.explanation
  for warning in finding.warnings { par(text(9.5pt)[*Warning.* #warning]) }
}
#if data.findings == () [No questioned signature was submitted.]
#for finding in data.findings {
  block(
    breakable: false, width: 100%, spacing: 0.7em, inset: (left: 9pt, y: 4pt),
    stroke: (left: 2.5pt + colours.at(finding.decision)),
    grid(
      columns: (1fr, 52mm), column-gutter: 4mm, align: horizon,
      { block(below: 0.6em, small[*#finding.label* · #breakable(finding.file)]); verdict(finding) },
      if "scan" in finding.figures { picture(finding.figures.scan) },
    ),
  )
}

#if validation != none [
  = How often the method is wrong
  The operating point is #validation.point. #validation.unmet In tests on #validation.writers other writers,
  this threshold #validation.consequences.
  #ruled(("Error", "Expected", "Interval"), validation.rates)
]

A verdict is a measurement, not a statement of who wrote the signature, and the error rates are not the chance
that this verdict is wrong. The opinion on authorship is the examiner's.

#for finding in data.findings.filter(finding => "retinas" in finding.figures) {
  let figures = finding.figures
  pagebreak()
  heading[#finding.label · #breakable(finding.file)]
  verdict(finding)
  plate(figures.retinas)
  if finding.votes != () {
    let cell(vote) = table.cell(
      colspan: if vote.retina == finding.votes.len() { finding.columns } else { 1 },
      fill: if vote.member { colours.at(vote.ballot).lighten(88%) },
      [#small[#if vote.member [#vote.retina] else [(#vote.retina)] #if vote.retina == finding.votes.len() [whole signature]] \
        #text(9pt, fill: colours.at(vote.ballot), vote.text)],
    )
    pair(
      block(above: 1.2em, {
        block(below: 0.7em)[*The votes*]
        table(columns: (1fr,) * finding.columns, align: center, stroke: 1.5pt + white, inset: (x: 1pt, y: 5pt), ..finding.votes.map(cell))
        small[✓ accepts and ✗ rejects. Shaded retinas are the ensemble; the others are shown but not counted.]
        parbreak()
        facts(("Score", finding.score), ("Threshold", validation.threshold), ("Turned", finding.turn))
      }),
      plate(figures.roc),
    )
    plate(figures.margins)
  }
  if "path" in figures {
    block(breakable: false, {
      pair(plate(figures.before), plate(figures.after))
      pair(plate(figures.path), plate(figures.sinogram))
    })
  }
}

#pagebreak()
= Items examined
Each item is shown as supplied and as measured. The SHA-256 identifies the whole file.
#ruled(
  ("Item", "As supplied", "As measured"),
  columns: (1fr, 52mm, 52mm), align: left + horizon,
  data.items.map(item => (
    table.cell(breakable: false, {
      set par(spacing: 0.5em, leading: 0.4em)
      par[*#item.label* · #breakable(item.file)]
      par(small[Resolution #item.resolution])
      par(code(item.sha256))
      if item.note != none { par(small(item.note)) }
    }),
    ..if item.pictures == () { ([], []) } else { item.pictures.map(picture) },
  )).map(((about, ..pictures)) => (about, ..pictures)),
)

= Method
#facts(
  ("Software", data.software), ("Method", data.method),
  ("Profile", [#data.profile.name \ #code(data.profile.sha256)]),
)

The method is that of M. S. Panton, _Off-line signature verification using ensembles of local Radon
transform-based HMMs_ (thesis, Stellenbosch University, 2011). The path of the pen is traced, turned to match the
references, scaled to #settings.side_px pixels and redrawn with a constant pen, so that paper, ink and pen width
do not count. #(settings.retinas - 1) circular windows, called retinas, are laid over it, and one more takes in the
whole signature. The ink in each is projected at #settings.angles angles (the Radon transform), and a hidden Markov
model of #settings.states states, trained on the references, measures how far those projections are from the writer's.
Each retina's distance is set against the references' own and then votes. The verdict is “consistent” when at
least half of the voting retinas accept.

#if validation != none [
  == Validation
  The error rates were measured with #validation.references references a writer and one threshold for all, on
  writers that the fitting did not see. A signature that could not be assessed counted as an error. Each interval is
  the widest of a 95% bootstrap over writers, a 95% binomial interval, and the range over the collections.
  Retinas #validation.members.map(str).join(", ", last: " and ") vote.
  #ruled(("Collection", "Writers", "Genuine", "Skilled forgeries", "Equal error rate"), validation.populations)
  #small(data.profile.credits.join(" "))
]

= Limits
- The rates are averages over the writers above. They can be worse for a simple or very variable signature, for
  another script, for a poor scan, and for a signature written long before or after the references.
- The validation compared usual signatures with skilled imitations. It says nothing about disguise, illness or age.
- The references are taken on trust to be the known writer's.
- A tracing or a copy of a real signature can be consistent with the references. Copying is not excluded.

= Log
#set text(9pt)
#ruled(("Time", "Entry"), data.log, columns: (auto, 1fr), align: left)
