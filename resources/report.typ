// The full report on a case: the examiner's document, and on request its annex.
#import "finding.typ": *
#import "annex.typ": annex
#import "exhibits.typ": exhibits
#show: case-paper.with("Signature comparison report")

#let heading-of(words) = text(8pt, fill: colours.muted, tracking: 0.3pt, upper(words))

#let thumbnail(finding) = data.pictures.at(finding.label).at("thumbnail", default: none)

// A roomy card has a picture of the signature.
#let card(finding, roomy) = block(breakable: false, width: 100%, spacing: if roomy { 1.1em } else { 0.7em }, inset: (top: 6pt), stroke: (top: 0.3pt + colours.muted), {
  set text(if roomy { 9.5pt } else { 9pt })
  set par(spacing: if roomy { 0.75em } else { 0.55em }, leading: 0.45em)
  let plain = finding.plain
  let headline(words) = par(text(10.5pt, weight: "semibold", fill: lead(finding), words))
  block(below: 0.8em, text(10pt)[#named(finding)#if finding.date != none [ · dated #own(cut(finding.date, 40))]])
  grid(
    columns: (if roomy { 49mm } else { 44mm }, 1fr), column-gutter: 4mm,
    {
      par(heading-of[The examiner's conclusion])
      par(text(if roomy { 10.5pt } else { 10pt }, concluded(finding)))
      if roomy and thumbnail(finding) != none { block(above: 0.7em, width: 40mm, picture(thumbnail(finding))) }
    },
    {
      par(heading-of[The program's finding])
      if finding.strength == none {
        headline(plain.headline)
        if plain.why != none { par(breakable(plain.why)) }
      } else {
        headline(finding.strength.headline)
        par(finding.strength.sentence)
        par[_Yes-or-no test:_ #plain.headline. #plain.why]
      }
      set text(9pt)
      if finding.compared != none and (roomy or several) { par(own(finding.compared)) }
      for note in plain.notes { par[*Note.* #breakable(note)] }
    },
  )
})

// A roomy table has pictures, and its notes in full.
#let overview(roomy) = {
  set text(9.5pt)
  par[Of #counted(screening.reported, "item"): #tallied(data.plain.reported). #if screening.reported == screening.screened { screening.by_chance }]
  let weighed = findings.any(one => one.strength != none)
  let concluding = data.conclusions != ()
  let row(one) = (
    [
      *#one.label* #if one.exhibit == none { file-name(cut-middle(one.file, 30)) } else [exhibit #own(cut(one.exhibit, 30))]
      #if several and one.person != none [\ #small[compared with #own(cut(one.person, 40))#if one.person_proposed [~‡]]]
      #if roomy and thumbnail(one) != none { block(above: 3pt, width: 26mm, picture(thumbnail(one))) }
    ],
    ..if concluding { (concluded(one),) },
    ..if weighed and one.strength == none { (small[none given],) } else if weighed {
      ([#text(fill: lead(one), weight: "semibold", one.strength.headline) (#one.strength.ratio)],)
    },
    [#one.plain.standing#if one.plain.notes != () [~\*]#if reads-otherwise(one) [~†]], page-of(label(one.label)),
  )
  let key = (
    if not concluding [The examiner has recorded no conclusion.],
    if weighed [In brackets, 100 means that the measurements are 100 times more likely under (1) than under (2), and 1/100 the reverse; each is rounded down.],
    if findings.any(one => one.borderline) [“Borderline” means that the evidence gives the answer little or no support.],
    if findings.any(one => one.nobody) [“Not compared” means that it was taken to bear none of the known writers' names.],
    if findings.any(one => one.copy_alarm) [“Copy alarm” means that it matches another signature more closely than a writer's own do.],
    if findings.any(one => one.plain.notes != ()) [\*~With a note #if roomy [below] else [on its page].],
    if findings.any(reads-otherwise) [†~An earlier result was different.],
    if findings.any(one => one.person != none and one.person_proposed) [‡~The program, not the examiner, took it to bear this name.],
  )
  block(sticky: true, above: 0.6em, below: 0.5em, caption(key.filter(one => one != none).join(" ")))
  set text(9pt)
  ruled(
    ("Item", ..if concluding { ("The examiner's conclusion",) }, ..if weighed { ("The program's finding",) }, "Yes-or-no test", "Page"),
    findings.map(row), columns: (1fr, ..if concluding { (1.5fr,) }, ..if weighed { (if concluding { 1.6fr } else { 2.8fr },) }, 1fr, auto),
    align: (..(left,) * (2 + int(concluding) + int(weighed)), right), inset: if roomy { 4pt } else { 3pt },
  )
  for one in findings {
    let notes = (one.plain.why, ..one.plain.notes).filter(note => note != none)
    if roomy and notes != () { block(spacing: 0.7em)[*#one.label.* #notes.map(breakable).join(" ")] }
  }
}

#let unsigned = for one in data.unsigned { par(text(9.5pt)[No signature was found on these pages of #file-name(one.file): #one.pages.map(str).join(", ").]) }

#let votes-in-brief(finding) = block(breakable: false, above: 0.7em, {
  let vote = finding.vote
  let cell(one) = table.cell(
    fill: if one.member { colours.at(one.ballot).lighten(88%) },
    [#text(7pt, fill: colours.muted, if one.member [#one.retina] else [(#one.retina)]) #text(9pt, fill: colours.at(one.ballot), marks.at(one.ballot))],
  )
  table(columns: (1fr,) * calc.min(vote.retinas.len(), 18), align: center + horizon, stroke: 1.5pt + white, inset: (x: 0pt, y: 4pt), ..vote.retinas.map(cell))
  caption[*The votes on #finding.label.* #vote.tally #if combined [The vote does not decide the verdict.] else [Score #vote.score. Threshold #vote.threshold.]]
})

#let reasons(finding) = {
  let figures = data.figures.at(finding.label)
  let uncaptioned(figure) = { block(below: 0.4em, text(9.5pt, weight: "semibold", figure.title)); picture(figure) }
  block(above: 1.2em, width: 100%, inset: (top: 8pt), stroke: (top: 0.6pt + colours.ink), breakable: false, {
    [#heading(level: 2, about(finding)) #label(finding.label)]
    text(9.5pt, verdict(finding))
    if finding.withheld {
      caption[While the finding is withheld, no score or measurement of it is evidence of who wrote it. Its votes and their figures are left out.]
    }
    if figures.copies != () { plate(figures.copies.first()) }
    if finding.vote != none {
      let shown = figures.at("map", default: figures.at("retinas", default: none))
      block(above: 0.9em, grid(
        columns: (376fr, 248fr), column-gutter: 4.2mm,
        if shown != none { uncaptioned(shown); caption(shown.caption) },
        { uncaptioned(figures.roc + (title: "The operating point (ROC curve)")); caption[The ring is the threshold in use. #if finding.vote.can_flip [At the diamond, the verdict would change.]] },
      ))
      votes-in-brief(finding)
    }
  })
  if finding.withheld and "quality" in figures { plate(figures.quality) }
}

#particulars()
#reliance-at-the-foot()
#selection()
#question()
#block(height: 0pt, spacing: 0pt)[#metadata(none) <question-end>]
= Conclusions and findings
// The fullest layout that leaves every finding on the first page is used. A long table runs on.
// The room is measured from a mark that no layout can move, or the page numbers might never settle.
#context {
  let cards(roomy) = findings.map(one => card(one, roomy)).join()
  let layouts = if findings.len() <= 8 { (cards(true), cards(false), overview(true)) } else { () }
  let height(body) = measure(block(width: text-width, body)).height
  let room = page.height - page.margin.bottom - locate(<question-end>).position().y - height(reliance) - height(unsigned) - 20mm
  let fitting = layouts.position(one => height(one) <= room)
  if fitting == none { overview(false) } else { layouts.at(fitting) }
}
#unsigned

#pagebreak(weak: true)
#details-in-full()
#exhibits()

= Reasons
#opinion()
#if data.chart != () or data.overlay_plates != () {
  heading(level: 2)[The examiner's chart and overlays]
  block(sticky: true, small[The examiner chose and marked these. None of it enters a measurement.])
  if data.chart != () { comparison-chart() }
  for overlay in data.overlay_plates { plate(overlay) }
}

== The program's measurements
#block(sticky: true, text(9.5pt)[
  The program traces the line of each signature and gives it a _score_, which is higher the more closely it follows the references.
  #if combined [
    Tests on true signatures and skilled imitations turn the score into the strength of the evidence, a _likelihood ratio_:
    from 2 it is called weak, from 10 moderate and from 100 moderately strong.
  ]
  The _verdict_ is the yes-or-no test of the score against a threshold.
  #if findings.any(one => one.vote != none) [
    Each _retina_, a circular part of the signature, also has a vote: ✓~accepts and ✗~rejects. Only the shaded ones count, and the last is the whole signature.
  ]
])
#findings.map(reasons).join()
#history(findings.filter(one => one.changed != none))

= Limits
#error-rates()
#limits()
#signing()
#if data.annex { annex() } else {
  caption[This report has no annex. One with the method, the validation, the files' hashes and the log can be written from the case.]
}
#end-mark
