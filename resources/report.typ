// The full report on a case.
#import "case.typ": *
#show: case-paper.with("Signature comparison report")
#let findings = data.statements
#let lead(finding) = colours.at(if finding.strength == none { finding.decision } else { finding.strength.role })
#let reads-otherwise(finding) = finding.changed != none and finding.changed.reads_otherwise
#let about(finding) = [*#finding.label* · #file-name(finding.file) #if finding.basis != none [· #finding.basis]]

#let verdict(finding, size, in-full: true) = {
  set par(spacing: 0.55em, leading: 0.48em)
  let headline(words) = par(text(size, weight: "semibold", fill: lead(finding), words))
  if finding.strength == none {
    headline(finding.headline)
    par(breakable(finding.explanation))
  } else {
    headline(finding.strength.headline)
    par(finding.strength.sentence)
    par[*Verdict:* #finding.headline. #finding.explanation]
  }
  set text(9pt)
  for warning in finding.warnings { par[*Note.* #breakable(warning)] }
  let changed = finding.changed
  if changed != none and not in-full and changed.reads_otherwise {
    par[*First shown as:* #changed.first. Page #page-of(label(finding.label)) says what changed.]
  }
  if changed != none and in-full {
    let scored(words, score) = if score == none { words } else [#words (score #score)]
    par[*Changed since first shown.* First: #scored(changed.first, changed.first_score). Final: #scored(changed.final, changed.final_score).]
    par[What changed#if changed.earlier_changes > 0 [, after #counted(changed.earlier_changes, "earlier change") in the log]:]
    list(spacing: 0.5em, ..changed.changes.map(breakable))
  }
}

#let card(finding) = block(
  breakable: false, width: 100%, spacing: 0.75em, inset: (left: 9pt, y: 2pt), stroke: (left: 2.5pt + lead(finding)),
  grid(
    columns: (1fr, 38mm), column-gutter: 4mm, align: horizon,
    { set text(9.5pt); block(below: 0.6em, small(about(finding))); verdict(finding, 12pt, in-full: false) },
    if "before" in data.pictures.at(finding.label) { picture(data.pictures.at(finding.label).before) },
  ),
)

#let overview() = {
  set text(9.5pt)
  par[Of #counted(screening.reported, "item"): #tallied(screening.reported_counts). #if screening.reported == screening.screened { screening.by_chance }]
  let weighed = findings.any(one => one.strength != none)
  let row(one) = (
    strong(one.label), file-name(cut(one.file, 30)),
    ..if weighed and one.strength == none { (small[none given], none) } else if weighed {
      (text(fill: lead(one), weight: "semibold", one.strength.headline), one.strength.ratio)
    },
    [#one.standing#if one.warnings != () [ \*]#if reads-otherwise(one) [ †]], page-of(label(one.label)),
  )
  let key = (
    [“Consistent” means consistent with the references.],
    if weighed [A ratio of 100 means that the measurements are 100 times more likely under (1) than under (2), and 1/100 the reverse.],
    if findings.any(one => one.warnings != ()) [\* With a note on its page.],
    if findings.any(reads-otherwise) [† First shown with another verdict or ratio.],
  )
  block(sticky: true, above: 0.6em, below: 0.5em, caption(key.filter(one => one != none).join(" ")))
  set text(9pt)
  ruled(
    ("Item", "File", ..if weighed { ("Strength of the evidence", "Ratio") }, "Verdict", "Page"), findings.map(row),
    columns: (auto, 1fr, ..if weighed { (auto, auto) }, auto, auto), align: (left, left, ..if weighed { (left, right) }, left, right), inset: 2.7pt,
  )
}

#let votes(vote, item) = {
  let (count, columns) = (vote.retinas.len(), method.settings.grid.at(1))
  let cell(one) = table.cell(
    colspan: if one.retina == count { columns } else { 1 }, fill: if one.member { colours.at(one.ballot).lighten(88%) },
    [#text(7.5pt, fill: colours.muted)[#if one.member [#one.retina] else [(#one.retina)] #if one.retina == count [whole signature]] \
      #text(9pt, fill: colours.at(one.ballot), one.text)],
  )
  set par(leading: 0.45em)
  titled(
    [The votes on #item], table(columns: (1fr,) * columns, align: center, stroke: 1.5pt + white, inset: (x: 1pt, y: 6.5pt), ..vote.retinas.map(cell)),
    [
      ✓ accepts and ✗ rejects; only shaded retinas count.
      #if combined [#vote.tally The vote is shown for comparison; the verdict follows the combined score.] else [Score #vote.score. Threshold #vote.threshold.]
    ],
  )
}

#let finding-pages(finding) = {
  let figures = data.figures.at(finding.label)
  let shown(name) = if name in figures { plate(figures.at(name)) }
  block(above: 1.4em, width: 100%, inset: (top: 8pt), stroke: (top: 0.6pt + colours.ink), breakable: false, {
    [#heading(level: 2, about(finding)) #label(finding.label)]
    text(10pt, verdict(finding, 13pt))
    if finding.withheld {
      caption[While the finding is withheld, no score or measurement of it is evidence of who wrote it. Its votes and their figures are left out.]
    }
    if figures.copies != () { plate(figures.copies.first()) }
    shown("scale")
    shown(if "map" in figures { "map" } else { "retinas" })
  })
  for overlay in figures.copies.slice(calc.min(1, figures.copies.len())) { plate(overlay) }
  if finding.withheld { shown("quality") }
  if finding.vote != none { block(breakable: false, spacing: 1.15em, pair(votes(finding.vote, finding.label), shown("roc"))) }
  block(breakable: false, spacing: 1.15em, {
    if finding.measurements != none {
      let rows = finding.measurements.rows
      titled([Plain measurements of #finding.label], text(9pt, ruled(rows.first().keys(), rows.map(dictionary.values), inset: 2.7pt)), finding.measurements.note)
    }
    if finding.leaning != none { caption(breakable(finding.leaning)) }
    if finding.strength != none and finding.strength.left_out != none and "left_out" not in figures { caption(finding.strength.left_out) }
  })
  if data.detailed {
    for place in figures.at("places", default: ()) { plate(place) }
    if not finding.withheld { shown("quality") }
    shown("among")
    shown("left_out")
    if "map" in figures { shown("retinas") }
    shown("margins")
    if "path" in figures {
      // Together, since the pictures show whose plots these are where the next finding shares their page.
      block(breakable: false, spacing: 1.15em, pair(row-gutter: 1em, ..("before", "after", "path", "sinogram").map(shown)))
    }
  }
}

#particulars()
#reliance()
#selection()
#question()
= Findings
#changes()
#if data.detailed { findings.map(card).join() } else { overview() }
#reference-notes()
#for one in data.unsigned { par(text(9.5pt)[No signature was found on these pages of #file-name(one.file): #one.pages.map(str).join(", ").]) }

#contents()
#opinion()

#if data.chart != () or data.overlay_plates != () {
  if data.chart_plate != none { pagebreak() }
  heading[The examiner's chart and overlays]
  block(sticky: true, small[The examiner chose and marked these. None of it enters a measurement.])
  if data.chart != () { comparison-chart() }
  for overlay in data.overlay_plates { plate(overlay) }
}

#for (number, finding) in findings.enumerate() {
  if number == 0 { context if locate(<opinion>).page() == 1 { pagebreak(weak: true) }; heading[Each finding in detail] }
  finding-pages(finding)
}

#items[Items examined]
#let untried = findings.filter(one => one.strength != none and one.strength.left_out == none)
#if untried != () {
  par[
    Whether a ratio hangs on any one reference was not checked#if untried.len() < findings.filter(one => one.strength != none).len() [ for #untried.map(one => one.label).join(", ", last: " and ")].
    #if method.foreign == none [The report works each ratio out again without each reference only where the examiner has asked for it.]
  ]
}
#method-and-limits()
#audit-log()
#end-mark
