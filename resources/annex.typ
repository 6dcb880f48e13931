// The technical pages, which follow the examiner's signature on request.
#import "finding.typ": *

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
    heading(level: 2, bookmarked: false, about(finding))
    set text(9.5pt)
    par[The finding is on page #page-of(label(finding.label)).]
    let changed = finding.changed
    if changed != none {
      par[*Changed since first shown.* First: #scored(changed.first, changed.first_score). Final: #scored(changed.final, changed.final_score).]
      change-list(changed)
    }
    shown("scale")
    if finding.vote != none { block(spacing: 1.15em, pair(votes(finding.vote, finding.label), shown("roc_in_full"))) }
  })
  for overlay in figures.copies.slice(calc.min(1, figures.copies.len())) { plate(overlay) }
  if finding.measurements != none {
    let rows = finding.measurements.rows
    titled([Plain measurements of #finding.label], text(9pt, ruled(rows.first().keys(), rows.map(dictionary.values), inset: 2.7pt)), finding.measurements.note)
  }
  if data.detailed {
    shown("lettered")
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

#let annex() = {
  pagebreak()
  heading[Annex]
  block(small[These pages are the program's, for another examiner who wants to test its work.])
  contents()
  let detailed = findings.filter(one => one.vote != none or one.measurements != none or one.changed != none or one.matches.len() > 1)
  if detailed != () { heading[Each finding in detail] }
  detailed.map(finding-pages).join()
  items[Items examined]
  let untried = findings.filter(one => one.strength != none and one.strength.left_out == none)
  if untried != () {
    par[
      Whether a ratio hangs on any one reference was not checked#if untried.len() < findings.filter(one => one.strength != none).len() [ for #listing(untried.map(one => one.label))].
      #if method.foreign == none [The report works each ratio out again without each reference only where the examiner has asked for it.]
    ]
  }
  method-and-validation()
  audit-log()
}
