// The look that every Sigverify PDF shares. All text arrives as JSON strings, which Typst never parses.
#let data = json(bytes(sys.inputs.data))
#let colours = (
  ink: rgb("#1c2330"), muted: rgb("#5f6b7c"), faint: rgb("#d8dde5"), wash: rgb("#f4f6f9"),
  accept: rgb("#0b62b0"), reject: rgb("#b0440a"), abstain: rgb("#5f6b7c"), "none": rgb("#5f6b7c"),
)
#let small(body) = text(8.5pt, fill: colours.muted, body)
#let code(body) = text(6.8pt, font: "DejaVu Sans Mono", body)
#let breakable(name) = name.clusters().chunks(12).map(part => part.join()).join(h(0pt))
#let picture(figure) = image(bytes(figure.svg), format: "svg", width: 100%, alt: figure.title)

#let plate(figure) = block(breakable: false, width: 100%, above: 1.2em, below: 1.2em, {
  block(below: 0.5em, strong(figure.title))
  picture(figure)
  block(above: 0.5em, par(justify: false, leading: 0.45em, small(figure.caption)))
})

#let pair(..parts) = grid(columns: (1fr, 1fr), column-gutter: 4.2mm, ..parts)

#let ruled(head, rows, columns: auto, align: auto) = table(
  columns: if columns == auto { (1fr,) + (auto,) * (head.len() - 1) } else { columns },
  align: if align == auto { (left,) + (right,) * (head.len() - 1) } else { align },
  stroke: (_, row) => (bottom: if row == 0 { 0.6pt + colours.ink } else { 0.3pt + colours.faint }),
  inset: (x: 5pt, y: 4pt),
  table.header(..head.map(name => text(9pt, weight: "semibold", name))),
  ..rows.flatten(),
)

#let facts(..rows) = grid(
  columns: (auto, 1fr), column-gutter: 4mm, row-gutter: 0.65em, align: top,
  ..rows.pos().map(((name, value)) => (text(fill: colours.muted, name), value)).flatten(),
)

#let notice(body) = block(width: 100%, inset: 8pt, radius: 2pt, fill: rgb("#fdf4dc"), body)

#let comparison-chart(chart) = {
  plate(chart.figure)
  let rows = chart.points.enumerate(start: 1).map(((number, (on, note))) => (strong[#number], on, note))
  ruled(("Point", "Marked on", "Note"), rows, columns: (auto, 42mm, 1fr), align: left)
}

#let lettering(body) = {
  set text(10.5pt, font: ("Libertinus Serif", "DejaVu Sans Mono"), fill: colours.ink, lang: "en", region: "GB", hyphenate: false)
  set par(leading: 0.58em)
  set list(spacing: 0.7em)
  body
}

#let paper(title, running, body) = {
  set document(title: title, date: auto)
  show: lettering
  set page(
    paper: "a4", margin: (x: 20.3mm, top: 24mm, bottom: 22mm),
    header: small(running),
    footer: context small[#data.software #h(1fr) Page #counter(page).display() of #counter(page).final().first()],
  )
  show heading.where(level: 1): it => block(above: 1.7em, below: 0.8em, sticky: true, text(14pt, weight: "semibold", it.body))
  show heading.where(level: 2): it => block(above: 1.3em, below: 0.7em, sticky: true, text(11.5pt, weight: "semibold", it.body))
  block(below: 0.55em, text(22pt, weight: "semibold", title))
  line(length: 100%, stroke: 0.8pt + colours.ink)
  body
  block(above: 2em, width: 100%, align(center, small[— End of report —]))
}
