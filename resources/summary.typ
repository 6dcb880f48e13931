// The summary of a batch.
#import "case.typ": *
#show: case-paper.with("Batch summary")
#let batch = data.table

#particulars()
#reliance-at-the-foot()
#selection()
#question()
= Findings
#let total = screening.counts.values().sum()
#let count-row(one) = (text(fill: colours.at(one.role))[#box(width: 1.2em, one.mark)#one.name], thousands(one.count))
#pair(
  text(9.5pt, ruled(("Yes-or-no test", "Pages"), (..data.plain.screened.map(count-row), (strong[In all], strong(thousands(total)))), inset: 3pt)),
  pad(left: 3mm, top: 3pt, text(9.5pt)[
    #screening.by_chance

    A summary screens; it does not examine. A row that matters needs a full report, with its pictures.
  ]),
)
#if batch.histogram != none { plate(batch.histogram) }

#details-in-full()
#opinion(level: 1)
#if data.conclusions != () {
  let rows = data.conclusions.map(one => ([*#one.label*#if several and one.person != none [, compared with #own(one.person)]], own(one.words)))
  text(9.5pt, ruled(("Item", "The examiner's conclusion"), rows, columns: (auto, 1fr), align: left))
}
#continuity(level: 1)
#history((), level: 1)
= Limits
#error-rates()
#limits()
#signing()
#contents()
#items[The references]
#method-and-validation()
#audit-log()

#pagebreak(weak: true)
= Every page, worst first
#par(text(9.5pt)[
  #if combined [A ratio of 100 means that the measurements are 100 times more likely if #method.propositions.at(0) than if #method.propositions.at(1), and 1/100 the reverse. Each is rounded down.]
  #if batch.sketches.len() < total [The first #batch.sketches.len() rows have a sketch of the traced line.] else [Each sketch is the traced line.]
  #if batch.rows.len() < total [The first #thousands(batch.rows.len()) of the #thousands(total) rows are printed.]
  This report's JSON twin holds every row, with its whole SHA-256 and its warnings in words.
])
#set text(8.5pt)
#set table.cell(breakable: false)
#let numbered = batch.rows.any(row => row.exhibit != "")
#let if-numbered(part) = if numbered { (part,) } else { () }
#let head = ("Item", "File", "SHA-256", "Standing", "Score", "Ratio", ..if-numbered("Exhibit"))
#let widths = (14mm, 1fr, 22mm, 36mm, 12mm, 13mm, ..if-numbered(22mm))
#let sides = (left, left, left, left, right, right, ..if-numbered(right))
// An exhibit's column is narrow, so even a shorter word may have to wrap.
#let wide-word = regex("[!-~]{11,}")
#let exhibit(string) = { show wide-word: word => in-pieces(word.text).join(h(0.01pt)); own(string) }
#let named(row) = if row.note == "" { file-name(row.name) } else [#file-name(row.name) \ #text(fill: colours.muted, breakable(row.note))]
#let sketched((svg, row)) = (
  if svg != none { image(bytes(svg), format: "svg", width: 19mm, height: 7mm, fit: "contain") },
  row.label, named(row), code(row.hash), text(fill: colours.at(row.role))[#row.mark #row.standing], row.score, row.ratio,
  ..if-numbered(exhibit(row.exhibit)),
)
#ruled(
  ("Sketch", ..head), batch.sketches.zip(batch.rows).map(sketched),
  columns: (21mm, ..widths), align: (left, ..sides).map(side => side + horizon), inset: 2.5pt,
)

// Thousands of rows would take gigabytes as a table's cells. So each column of a band of rows is one paragraph,
// on lines of one height, and where a name, a note or an exhibit's number wraps, the other columns skip as many lines.
#let (line-height, gap, gutter) = (8pt, 3pt, 10pt)
#let spans = (13mm, if numbered { 46mm } else { 70mm }, 22mm, 42mm, 10mm, 12.4mm, ..if-numbered(24mm))
#let side-by-side(cells) = stack(dir: ltr, ..cells.zip(spans, sides).map(((cell, span, side)) => block(width: span, align(side, cell))))
#let name-width = spans.at(1) - gutter
#let exhibit-width = spans.last() - gutter
#let plain = regex("^[ -~]*$")
#let lines(string, set-as, width) = if string == "" { 0 } else if string.len() * 8pt <= width and string.contains(plain) { 1 } else {
  int(calc.round((measure(set-as(string), width: width).height + gap) / (line-height + gap)))
}
#let banded(rows) = {
  let (bands, used) = (((),), 0)
  for row in rows {
    if bands.last().len() == 8 or used > 20 { bands.push(()); used = 0 } // a band must fit on a page
    row.name-lines = calc.max(1, lines(row.name, file-name, name-width) + lines(row.note, breakable, name-width))
    row.exhibit-lines = calc.max(1, lines(row.exhibit, exhibit, exhibit-width))
    row.lines = calc.max(row.name-lines, row.exhibit-lines)
    used += row.lines
    bands.last().push(row)
  }
  bands
}
#let band(rows) = {
  let skips = rows.slice(0, -1).map(row => "\n" * row.lines) + ("",)
  let column(key) = rows.zip(skips).map(((row, skip)) => row.at(key) + skip).join()
  let wrapping(set-as, key) = rows.map(row => set-as(row) + "\n" * (row.lines - row.at(key))).join("\n")
  let names = pad(right: gutter, wrapping(named, "name-lines"))
  let exhibits = if numbered { pad(left: gutter, wrapping(row => exhibit(row.exhibit), "exhibit-lines")) }
  block(
    breakable: false, spacing: 0pt, inset: (y: 2.5pt), stroke: (bottom: 0.3pt + colours.faint),
    side-by-side((column("label"), names, code(column("hash")), column("standing"), column("score"), column("ratio"), ..if-numbered(exhibits))),
  )
}
#if batch.rows.len() > batch.sketches.len() {
  set page(margin: (top: 30mm), header-ascent: 0pt, header: {
    block(below: 7mm, small(running))
    block(inset: (bottom: 3pt), stroke: (bottom: 0.6pt + colours.ink), text(weight: "semibold", side-by-side(head)))
  })
  set text(top-edge: line-height - 1pt, bottom-edge: -1pt)
  set par(leading: gap)
  context banded(batch.rows.slice(batch.sketches.len())).map(band).join()
  end-mark
} else { end-mark }
