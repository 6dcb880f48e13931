// The report on a case.
#import "style.typ": *
#let stated(value) = if value == "" { text(fill: colours.muted)[not stated] } else { value }
#let (details, settings, terms) = (data.details, data.settings, data.terms)
#let combined = terms.method == "combined"

#show: paper.with("Signature comparison report", [
  #if details.identifier != "" [Case #details.identifier.clusters().slice(0, calc.min(40, details.identifier.clusters().len())).join() ·]
  Report #data.identifier #h(1fr) #if data.generated [Generated signatures ·] *DRAFT*
])

#pair(
  facts(("Case", stated(details.identifier)), ("Known writer", stated(details.known_writer)), ("Examiner", stated(details.examiner))),
  facts(("Report", data.identifier), ("Date", data.date), ("References", [#data.references distinct, #if terms.originals [declared originals] else [not declared originals]])),
)

#if data.generated {
  notice[*Demonstration.* This case began with signatures that a program generated. They belong to no person.]
}

= The question
#if combined [
  A program measured how closely each questioned signature follows the known writer's reference signatures, and
  weighed the measurements under two propositions: (1)~#data.propositions.at(0); (2)~#data.propositions.at(1).
  The *strength of the evidence* says how much better one explains them than the other. The *verdict* is a separate
  matter: it compares the score with a threshold that the examiner chose.
] else [
  Is each questioned signature consistent with the known writer's reference signatures? A program measured how
  closely each one follows the references, and compared that with a threshold that the examiner chose.
]

These are measurements. No figure here is the probability that a signature is genuine, or that a verdict is wrong.
The opinion on authorship is the examiner's.

= Findings
#let lead(finding) = colours.at(if finding.strength == none { finding.decision } else { finding.strength.role })
#let verdict(finding) = {
  set par(spacing: 0.6em)
  if finding.strength == none {
    par(text(13pt, weight: "semibold", fill: lead(finding), finding.headline))
    par(finding.explanation)
  } else {
    par(text(13pt, weight: "semibold", fill: lead(finding), finding.strength.headline))
    par(finding.strength.sentence)
    par[*Verdict:* #finding.headline. #finding.explanation]
  }
  for warning in finding.warnings { par(text(9.5pt)[*Note.* #warning]) }
  if finding.first != none {
    par(text(9.5pt)[*Changed since first shown.* First: #finding.first.at(0). Final: #finding.first.at(1). The log lists what changed.])
  }
}
#let about(finding) = [*#finding.label* · #breakable(finding.file) #if finding.basis != none [· #finding.basis]]
#if data.findings == () and data.unsigned == () [No questioned signature was submitted.]
#for finding in data.findings {
  block(
    breakable: false, width: 100%, spacing: 0.7em, inset: (left: 9pt, y: 3pt), stroke: (left: 2.5pt + lead(finding)),
    grid(
      columns: (1fr, 44mm), column-gutter: 4mm, align: horizon,
      { set text(10pt); block(below: 0.6em, small(about(finding))); verdict(finding) },
      if "scan" in finding.figures { picture(finding.figures.scan) },
    ),
  )
}

#for (name, pages) in data.unsigned { par[No signature was found on these pages of #breakable(name): #pages.] }

#if data.validations != () [
  = The method's error rates at this threshold
  The operating point is #data.point.
  #for validation in data.validations [
    #validation.unmet In tests on #validation.writers other writers by #validation.basis, this threshold
    #validation.consequences.
    #block(breakable: false, ruled(("Error", "Expected", "Interval"), validation.rates))
  ]
]

#for finding in data.findings.filter(finding => "retinas" in finding.figures) {
  let figures = finding.figures
  let shown(name) = if name in figures { plate(figures.at(name)) }
  pagebreak()
  heading(about(finding))
  verdict(finding)
  if "map" in figures {
    shown("scale")
    shown("map")
    pair(shown("among"), shown("roc"))
    for place in figures.places { plate(place) }
    shown("left_out")
    if "scale" in figures and "left_out" not in figures {
      small[With this many references, the ratio was not worked out again without each of them.]
    }
  }
  shown("retinas")
  if finding.votes != () {
    let cell(vote) = table.cell(
      colspan: if vote.retina == finding.votes.len() { finding.columns } else { 1 },
      fill: if vote.member { colours.at(vote.ballot).lighten(88%) },
      [#small[#if vote.member [#vote.retina] else [(#vote.retina)] #if vote.retina == finding.votes.len() [whole signature]] \
        #text(9pt, fill: colours.at(vote.ballot), vote.text)],
    )
    let votes = block(above: 1.2em, breakable: false, {
      block(below: 0.7em)[*The votes*]
      table(columns: (1fr,) * finding.columns, align: center, stroke: 1.5pt + white, inset: (x: 1pt, y: 4pt), ..finding.votes.map(cell))
      small[✓ accepts and ✗ rejects. Shaded retinas are the ensemble; any others are shown but not counted.]
      if not combined { parbreak(); facts(("Score", finding.numbers.at(0)), ("Threshold", finding.numbers.at(1))) }
    })
    pair(votes, if "map" in figures {
      block(above: 1.2em, inset: (top: 2em))[#finding.tally The vote is shown for comparison; the verdict follows the combined score.]
    } else { shown("roc") })
    shown("margins")
  }
  if "path" in figures {
    block(breakable: false, pair(shown("before"), shown("after")))
    block(breakable: false, pair(shown("path"), shown("sinogram")))
  }
}

#pagebreak()
= Items examined
Each item is shown as supplied, on the left, and as measured. The SHA-256 identifies the whole file.
#for item in data.items {
  block(breakable: false, width: 100%, spacing: 0pt, inset: (y: 4pt), stroke: (top: 0.3pt + colours.faint), {
    set par(spacing: 0.5em, leading: 0.4em)
    grid(
      columns: (1fr, 52mm, 52mm), column-gutter: 3mm, align: horizon,
      {
        par[*#item.label* · #breakable(item.file)]
        par(small[#item.place · resolution #item.resolution. #item.cleaning])
        if item.note != none { par(small(item.note)) }
      },
      ..item.pictures.map(picture),
    )
    block(above: 2pt, code(item.sha256))
  })
}

#if data.alike != none { plate(data.alike) }

= Method
#facts(
  ("Software", data.software), ("Method", terms.method), ("Script", stated(terms.script)),
  ("Profile", [#data.profile.name \ #code(data.profile.sha256)]),
)

The retina vote is that of M. S. Panton, _Off-line signature verification using ensembles of local Radon
transform-based HMMs_ (thesis, Stellenbosch University, 2011). The path of the pen is traced, turned to match the
references, scaled to #settings.side_px pixels and redrawn with a constant pen, so that paper, ink and pen width
do not count. #(settings.retinas - 1) circular windows, called retinas, are laid over it, and one more takes in the
whole signature. The ink in each is projected at #settings.angles angles (the Radon transform), and a hidden Markov
model of #settings.states states, trained on the references, measures how far those projections are from the writer's.
Each retina's distance is set against the references' own and then votes. The vote accepts when at least half of the
voting retinas do.
#if data.members != () [Retinas #data.members.map(str).join(", ", last: " and ") vote.]

#if combined [
  The combined method adds a stroke matcher, which carries most of the weight. It finds each point of the questioned
  line in every reference, rebuilds the shape round that point as a blend of its matches, and measures what is left
  over against what the references leave over among themselves. Where every item is declared an original and has
  grey levels, it does the same for the ink pattern: where, within each signature, the line is darker and broader.
  Weights fitted on other writers join these with the retinas' distances into one score, and the score is
  calibrated on skilled forgeries as a likelihood ratio.

  The ratio is rounded down to one significant figure. From 1 to 2 it supports neither proposition; from 2 to 10 the
  support is weak, from 10 to 100 moderate, and from 100 to 1,000 moderately strong. The reciprocals mean the same
  for an imitation.
]

#for validation in data.validations [
  == Validation, by #validation.basis
  The error rates were measured with #validation.references references a writer and one threshold for all, on
  writers that the fitting did not see. A signature that could not be assessed counted as an error.
  #if validation.later [
    In the rows marked “later”, the references are from the first half of a writer's files and the genuine signatures
    from the second, which stands for another day. They carry two thirds of the weight.
  ] else [No signature was known to be from a later sitting than its references, which flatters the rates.]
  Each interval is the widest of a 95% bootstrap over writers, a 95% binomial interval, and the range over the rows below.
  #if validation.bounds != none [The data supports ratios from #validation.bounds.at(0) to #validation.bounds.at(1).]
  #block(breakable: false, ruled(("Collection", "Writers", "Genuine", "Skilled forgeries", "Equal error rate", "Cllr"), validation.populations))
]
#small(data.profile.credits.join(" "))

= Limits
- The rates are averages over the writers above. They can be worse for a simple or very variable signature, for
  another script, for a poor scan, and for a signature written long before or after the references.
- The validation compared usual signatures with skilled imitations. A disguised signature, illness and age are
  outside both.
- The references are taken on trust to be the known writer's.
- A tracing or a copy of a real signature can be consistent with the references. Copying is not excluded.

= Log
#set text(9pt)
#ruled(("Time", "Entry"), data.log.map(((time, entry)) => (time, entry.split(" ").map(word => if word.len() > 64 { breakable(word) } else { word }).join(" "))), columns: (auto, 1fr), align: left)
