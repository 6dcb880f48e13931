// The parts that the full report and the batch summary share.
#import "style.typ": *
#let (case, method, screening) = (data.case, data.method, data.screening)
#let combined = method.name == "combined"
#let stated(value, otherwise: "not stated") = if value in ("", none) { text(fill: colours.muted, otherwise) } else { own(value) }
#let when(time) = time.slice(0, 10) + " " + time.slice(11, 16) + " (UTC" + time.slice(19).replace("-", "−") + ")"
#let page-of(name) = context link(name, str(counter(page).at(name).first()))
#let tallied(counts) = counts.pairs().map(((name, count)) => thousands(count) + " " + lower(name)).join(", ")

// The first page has room for this much of each detail. Whatever is cut there follows in full.
#let details = (
  laboratory: ("Laboratory", 120), identifier: ("Case", 70), known_writer: ("Known writer", 70),
  examiner: ("Examiner", 70), reviewer: ("Reviewer", 70), request: ("Request", 330),
)
#let briefly(key) = cut(case.at(key).replace("\n", " "), details.at(key).last())
#let overlong = details.keys().filter(key => briefly(key) != case.at(key).replace("\n", " "))

#let running = [
  #if case.identifier != "" [Case #own(cut(briefly("identifier"), 30)) ·] Report #data.report.identifier #h(1fr)
  #if case.generated [Generated signatures ·]
  #if data.authorisation == none { text(10pt, weight: "bold", fill: colours.reject)[DRAFT] } else [Authorised]
]
#let case-paper(title, body) = paper(title, size: case.paper, masthead: if case.laboratory != "" or data.logo != none {
  block(below: 1.1em, grid(
    columns: (1fr, auto), column-gutter: 6mm, align: horizon,
    text(12pt, fill: colours.muted, smallcaps(own(briefly("laboratory")))),
    if data.logo != none { box(width: 50mm, align(right, layout(_ => {
      let logo = image.with(bytes(data.logo), format: "svg", alt: "The laboratory's logo")
      if measure(logo(height: 12mm)).width > 50mm { logo(width: 50mm) } else { logo(height: 12mm) }
    }))) },
  ))
}, running, body)

#let particulars() = {
  set text(9.5pt)
  let known = data.references
  let kind = if known.originals == 0 [not declared originals] else if known.originals == known.listed [declared originals] else [#known.originals declared originals]
  pair(
    facts(..("identifier", "known_writer", "examiner").map(key => (details.at(key).first(), stated(briefly(key)))), ("Reviewer", stated(briefly("reviewer")))),
    facts(
      ("Report", data.report.identifier), ("Date", when(data.report.date)), ("References", [#known.distinct distinct, #kind]),
      ("Status", if data.authorisation == none [Draft, not yet authorised] else [Authorised]),
    ),
  )
  if data.authorisation != none {
    block(width: 100%, spacing: 0.8em, inset: (y: 6pt), stroke: (y: 0.3pt + colours.faint))[
      The case was authorised by *#own(data.authorisation.by)* on #when(data.authorisation.time). \
      The log's last hash is #code(data.log_hash)
    ]
  }
  if case.generated { notice[*Demonstration.* This case began with signatures that a program generated. They belong to no person.] }
  if method.foreign != none { notice[*Recorded findings.* #method.foreign] }
  if data.unlogged > 0 {
    notice[*Not yet in the case file.* The work on this case was interrupted. #counted(data.unlogged, "result") had to be worked out for this report, and the log and its hash do not cover #if data.unlogged == 1 [it] else [them].]
  }
  if data.search != none { notice[*Picked by a search.* #breakable(data.search)] }
}

#let question() = {
  heading[The question]
  set text(10pt)
  if case.request != "" { block(below: 0.8em, grid(columns: (auto, 1fr), column-gutter: 0.5em, emph[Request:], prose(briefly("request")))) }
  if combined [
    A program measured how closely each questioned signature follows the known writer's reference signatures, and
    weighed the measurements under two propositions: (1)~#method.propositions.at(0)\; (2)~#method.propositions.at(1).
    The *strength of the evidence* says how much better one explains them than the other. The *verdict* is a separate
    matter: it compares the score with a threshold that the examiner chose.
  ] else [
    Is each questioned signature consistent with the known writer's reference signatures? A program measured how
    closely each one follows the references, and compared that with a threshold that the examiner chose.
  ]
}

#let selection() = if screening.reported < screening.screened {
  let removed = screening.removed
  notice[
    *This report covers #thousands(screening.reported) of the #thousands(screening.screened) questioned items that were screened.*
    Those in the case fell as follows: #tallied(screening.counts).
    #if removed != () [
      Removed from the case after a result had been shown: #thousands(removed.len())
      (#removed.slice(0, calc.min(8, removed.len())).join(", ")#if removed.len() > 8 [ and others]). The log keeps each result.
      #if screening.removed_references > 0 [Of these, #thousands(screening.removed_references) came from files that are now among the references.]
    ]
    #screening.by_chance
  ]
}

// It floats to the foot of the first page, so that no number of findings can push it off.
#let reliance() = place(bottom, float: true, clearance: 1em, block(width: 100%, inset: 8pt, fill: colours.wash, {
  set align(left)
  set text(9.5pt)
  set par(spacing: 0.6em, leading: 0.48em)
  par(text(10.5pt, weight: "semibold")[How far this can be relied on])
  if data.validation != () {
    par[
      The operating point is #method.operating_point.
      #for one in data.validation [
        #one.unmet In tests on #one.writers #if data.fitted_on == none [other] writers by #one.basis, the threshold #one.threshold #one.consequences
        (intervals #one.rates.map(rate => rate.interval).join(" and ")).
      ]
      #if data.fitted_on != none { strong(data.fitted_on) }
    ]
  }
  par[
    No figure here is the probability that a signature is genuine, or that a verdict is wrong. A disguised signature,
    illness and age were not tested. #data.copying
  ]
  par[These are measurements. The opinion on authorship is the examiner's#if data.opinion.trim() == "" [, and none is recorded] else [, and is on page #page-of(<opinion>)].]
}))

#let changes() = if data.changes != none { par(text(9pt)[*Changed since first shown.* #data.changes]) }

#let reference-notes() = for warning in data.references.warnings { par(text(9pt)[*Note.* #breakable(warning)]) }

#let contents() = block(breakable: false, above: 1.7em, {
  heading(outlined: false, bookmarked: true)[Contents]
  set text(10pt)
  set outline.entry(fill: text(fill: colours.muted, repeat(gap: 0.35em)[.]))
  outline(title: none, depth: 1)
})

#let opinion() = {
  if overlong != () {
    heading[The case details in full]
    for key in overlong { heading(level: 2, bookmarked: false, details.at(key).first()); prose(case.at(key)) }
  }
  [= The examiner's opinion <opinion>]
  block(sticky: true, small[This section is the examiner's own. The program neither wrote nor checked it, and none of it enters a measurement.])
  block(width: 100%, inset: (left: 10pt, y: 3pt), stroke: (left: 0.8pt + colours.ink), {
    if data.opinion.trim() == "" { emph[No opinion is recorded.] } else { prose(data.opinion) }
    for view in data.views {
      block(above: 1.3em, below: 0.6em, sticky: true)[
        *View of #view.label* #h(0.4em)
        #small[Recorded #if view.blind [before the case had shown any result for it] else [after the case had shown a result for it].]
      ]
      prose(view.text)
    }
  })
}

// The colours are those of figures/comparison/cleaning.py.
#let cleaning-key = {
  let by-hand = rgb("#8a3fb5")
  let stretch(..stroke-of) = line(length: 12pt, stroke: (cap: "round", ..stroke-of.named()))
  set text(8.5pt)
  set par(leading: 0.42em)
  grid(
    columns: (14pt, 1fr, 14pt, 1fr), column-gutter: (4pt, 10pt, 4pt), row-gutter: 0.6em,
    align: (center + horizon, left + horizon),
    stretch(thickness: 1.2pt, paint: colours.ink), [*Scored:* the line traced from the ink that was kept.],
    stretch(thickness: 0.8pt, paint: by-hand, dash: "dashed"), [A part that the examiner marked as obscured.],
    stretch(thickness: 4pt, paint: rgb("#47a78f")), [*Hidden:* taken to lie under print, or marked as obscured.],
    polygon.regular(vertices: 3, size: 7pt, fill: by-hand), [A mark that the examiner kept with a click.],
    rect(width: 12pt, height: 6pt, fill: rgb("#e9b99d")), [*Removed:* automatically or by hand. It is not measured.],
    rotate(45deg, square(size: 4.5pt, fill: by-hand)), [A mark that the examiner dropped with a click.],
  )
}

#let items(title) = {
  heading(title)
  block(below: 0.9em, sticky: true)[
    Each is shown as supplied, on the left, and recoloured by what the cleaning made of it, on the right. The pictures
    are cropped, reduced and compressed for print. The SHA-256 identifies the whole file, which the case file holds.
    A hidden stretch of a questioned signature is left out of the stroke score. The retinas still see it, and a
    reference's hidden stretches can still be matched.
    #cleaning-key
  ]
  for item in data.items {
    let resolution = if item.dpi == none [unknown] else [#calc.round(item.dpi, digits: 1) dpi#if item.dpi_by_hand [, set by hand]]
    let kind = if item.original [An original] else if item.declared_copy [A copy] else [Not declared an original]
    let lengthy = (item.source, item.date, item.note).map(one => if one == none { 0 } else { one.len() }).sum() > 900
    let pictures = data.pictures.at(item.label).values().map(picture)
    let large = item.at("corrected", default: false)
    block(breakable: lengthy, width: 100%, spacing: 0pt, inset: (y: 4.5pt), stroke: (top: 0.3pt + colours.faint), {
      set text(8.5pt)
      set par(spacing: 0.5em, leading: 0.42em)
      grid(
        columns: if large { (1fr,) } else { (1fr, 50.3mm, 50.3mm) }, column-gutter: 2.5mm, row-gutter: 2mm,
        {
          par(text(10pt)[*#item.label* · #file-name(item.file)])
          par[Page #item.page#if item.box != none {
            let (x, y, right, bottom) = item.box
            [, box at x~#x, y~#y, width~#(right - x), height~#(bottom - y) pixels]
          } · resolution #resolution.]
          par[Source: #stated(item.source, otherwise: "unknown"). Date: #stated(item.date, otherwise: "unknown").]
          par[#kind. #item.at("cleaning", default: none)]
          if item.note != none { par(breakable(item.note)) }
        },
        ..if large { (pair(..pictures),) } else { pictures },
      )
      block(above: 4.5pt, text(fill: colours.muted)[SHA-256 #if item.sha256 == none [unknown] else { code(item.sha256) }])
    })
  }
  if data.alike != none { plate(data.alike) }
}

#let method-and-limits() = [
  #let settings = method.settings
  #set par(justify: true)
  = Method
  #block(breakable: false, sticky: true, facts(
    ("Software", data.software), ..if method.foreign != none { (("Findings by", [engine #method.engine]),) },
    ("Method", method.name), ("Script", stated(method.script)),
    ("Profile", [#own(method.profile.name) \ #code(method.profile.sha256)]),
  ))

  The retina vote is that of M. S. Panton, _Off-line signature verification using ensembles of local Radon
  transform-based HMMs_ (thesis, Stellenbosch University, 2011). The path of the pen is traced, turned to match the
  references, scaled to #settings.side_px pixels and redrawn with a constant pen, so that paper, ink and pen width
  do not count. Over it are laid #(settings.retinas - 1) circular windows, called retinas, and one more takes in the
  whole signature. The ink in each is projected at #settings.angles angles (the Radon transform), and a hidden Markov
  model of #settings.states states, trained on the references, measures how far those projections are from the writer's.
  Each retina's distance is set against the references' own and then votes. The vote accepts when at least half of the
  voting retinas do.
  #if method.members.len() == settings.retinas [Every retina votes.] else if method.members != () [Retinas #method.members.map(str).join(", ", last: " and ") vote.]

  #if combined [
    The combined method adds a stroke matcher, which carries most of the weight. It finds each point of the questioned
    line in every reference, rebuilds the shape round that point as a blend of its matches, and measures what is left
    over against what the references leave over among themselves. It does the same for the ink pattern: where,
    within each signature, the line is darker and broader. That counts for less, or for nothing, where the pens seem to
    differ or an item is a copy. Weights fitted on other writers join these with the retinas' distances into one score.
    The score is weakened by as much as the condition of the exhibits hides, and is calibrated on skilled forgeries as a
    likelihood ratio. A signature that does not resemble the references gets no ratio.

    The ratio is rounded down to one significant figure. From 1 to 2 it supports neither proposition; from 2 to 10 the
    support is weak, from 10 to 100 moderate, and from 100 to 1,000 moderately strong. The reciprocals mean the same
    for an imitation. A verdict is borderline when the ratio is under 10 either way, or points against it.
  ]

  The copy check fits each questioned signature over each reference, and over those other questioned signatures that
  resemble it. Where two coincide more closely than a hand can repeat, there is an alarm, and no verdict and no ratio.
  #if combined [There is one too where a signature follows one reference far more closely than they follow one another.]

  #if data.validation != () [= Validation]
  #for one in data.validation [
    == By #one.basis
    The error rates were measured with #one.references references a writer and one threshold for all, on
    writers that the fitting did not see. A signature that could not be assessed counted as an error.
    #if one.later [
      In the rows marked “later”, the references are from the first half of a writer's files and the genuine signatures
      from the second, which stands for another day. They carry two thirds of the weight.
    ] else [No signature was known to be from a later sitting than its references, which flatters the rates.]
    Each interval is the widest of a 95% bootstrap over writers, a 95% binomial interval, and the range over the collections.
    #if one.bounds != none [The data supports ratios from #one.bounds.at(0) to #one.bounds.at(1).]
    #set text(9.5pt)
    #block(breakable: false, ruled(
      ([Error at the threshold #one.threshold], "Expected", "Interval"), one.rates.map(rate => (rate.error, rate.frequency, rate.interval)),
    ))
    #block(breakable: false, ruled(one.populations.first().keys(), one.populations.map(row => row.values().map(breakable))))
  ]
  #if data.validation != () { caption(breakable(method.profile.credits.join(" ", default: ""))) }

  = Limits
  #list(..data.limits)
]

#let audit-log() = {
  let log = data.printed_log
  heading[Log]
  block(below: 0.9em, sticky: true)[
    The log has #thousands(log.entries) #if log.entries == 1 [entry] else [entries]. Each one's hash covers the one
    before, so the last stands for #if data.unlogged == 0 [the whole case.] else [the case as it was saved, without the #counted(data.unlogged, "result") worked out for this report.]
    Hashes that this report gives in full elsewhere are shortened.
    #if log.abridged [Where […] stands, the rest is left to the case file and to this report's JSON twin, which hold every entry whole.]
  ]
  set text(8.5pt)
  let rows = log.rows.map(row => (row.numbers, row.time.slice(0, 19).replace("T", " ") + row.time.slice(19), breakable(row.text)))
  // The table sticks to the hash, so that no page holds the hash alone.
  block(sticky: rows.len() < 30, ruled(("No.", "Time", "Entry"), rows, columns: (auto, auto, 1fr), align: left, inset: 3pt))
  block(sticky: true)[The last hash: #code(data.log_hash)]
}
