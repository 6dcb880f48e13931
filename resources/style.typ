// The look that every Sigverify PDF shares. All text arrives as JSON strings, which Typst never parses.
#let data = json(bytes(sys.inputs.data))
#let colours = (
  ink: rgb("#1c2330"), muted: rgb("#5f6b7c"), faint: rgb("#d8dde5"), wash: rgb("#f4f6f9"),
  accept: rgb("#0b62b0"), reject: rgb("#b0440a"), abstain: rgb("#5f6b7c"), "none": rgb("#5f6b7c"),
)
// The first and the last come with Typst. Any other font of the system's is tried after these.
#let fonts = (
  "Libertinus Serif", (name: "DejaVu Sans Mono", covers: regex("[✓✗⚠▲▼]")),
  "Noto Naskh Arabic", "Times New Roman", "Noto Serif CJK SC", "SimSun", "Songti SC", "DejaVu Sans Mono",
)
#let text-width = 169.4mm
#let small(body) = text(8.5pt, fill: colours.muted, body)
#let code(body) = text(7pt, font: "DejaVu Sans Mono", body)
#let caption(body) = block(above: 0.55em, par(justify: false, leading: 0.42em, small(body)))
#let thousands(count) = if count < 1000 { str(count) } else { thousands(calc.quo(count, 1000)) + "," + str(1000 + calc.rem(count, 1000)).slice(1) }
#let counted(count, noun) = thousands(count) + " " + noun + if count != 1 { "s" }
#let cut(string, most) = { let all = string.clusters(); if all.len() > most { all.slice(0, most).join() + "…" } else { string } }
// For file names, which mostly differ at their ends.
#let cut-middle(string, most) = {
  let all = string.clusters()
  if all.len() > most { all.slice(0, 8).join() + "…" + all.slice(8 - most).join() } else { string }
}

#let leftward = "[\p{Arabic}\p{Hebrew}\p{Syriac}\p{Thaana}]"
#let (has-leftward, begins-leftward) = (regex(leftward), regex("^\P{L}*" + leftward))
#let long-word = regex("[^\s\p{Han}\p{Hiragana}\p{Katakana}]{25,}")
#let in-pieces(word) = word.clusters().chunks(8).map(part => part.join())
// Lets a very long word wrap. Joined letters stay joined across a zero-width space, but other text copies better without.
#let breakable(string) = if string.len() < 25 { string } else if string.contains(has-leftward) {
  string.replace(long-word, found => in-pieces(found.text).join("\u{200b}"))
} else {
  let words = string.matches(long-word).map(found => in-pieces(found.text).join(h(0.01pt)))
  string.split(long-word).zip(words + (none,)).flatten().join()
}
// A user's words inside ours, isolated so that right-to-left text cannot reorder what stands round it.
#let own(string, isolate: "\u{2068}") = if string.contains(has-leftward) { isolate + breakable(string) + "\u{2069}" } else { breakable(string) }
#let file-name = own.with(isolate: "\u{2066}")
// A user's paragraphs, each in the direction of its first letter.
#let prose(string) = for part in string.split("\n").filter(part => part.trim() != "") {
  set text(dir: rtl) if part.contains(begins-leftward)
  set par(leading: 0.85em) if part.contains(has-leftward)
  block(width: 100%, spacing: 0.9em, par(breakable(part)))
}

#let picture(figure) = image(bytes(figure.svg), format: "svg", width: 100%, alt: figure.title)
#let titled(title, body, note) = block(breakable: false, width: 100%, above: 1.15em, below: 1.15em, {
  block(below: 0.55em, text(10pt, weight: "semibold", title))
  body
  caption(note)
})
#let plate(figure) = titled(figure.title, if "svg" in figure { picture(figure) }, figure.caption)
#let pair(..parts) = grid(columns: (1fr, 1fr), column-gutter: 4.2mm, ..parts)

#let ruled(head, rows, columns: auto, align: auto, inset: 4pt) = {
  set par(justify: false, leading: 0.45em)
  table(
    columns: if columns == auto { (1fr,) + (auto,) * (head.len() - 1) } else { columns },
    align: if align == auto { (left,) + (right,) * (head.len() - 1) } else { align },
    stroke: (_, row) => (bottom: if row == 0 { 0.6pt + colours.ink } else { 0.3pt + colours.faint }),
    inset: (column, _) => (left: if column > 0 { 5pt } else { 0pt }, right: if column + 1 < head.len() { 5pt } else { 0pt }, y: inset),
    table.header(..head.map(name => text(8.5pt, weight: "semibold", name))),
    ..rows.flatten(),
  )
}

#let facts(..rows) = {
  set par(justify: false, leading: 0.45em)
  grid(
    columns: (auto, 1fr), column-gutter: 4mm, row-gutter: 0.6em, align: top,
    ..rows.pos().map(((name, value)) => (text(fill: colours.muted, name), value)).flatten(),
  )
}

#let notice(body) = block(width: 100%, spacing: 0.8em, inset: (x: 8pt, y: 6pt), fill: rgb("#fdf4dc"), text(9.5pt, body))

#let comparison-chart() = {
  if data.chart_plate != none { plate(data.chart_plate) }
  set text(9.5pt)
  let rows = data.chart.map(point => (strong[#point.number], point.marked_on, prose(point.note)))
  ruled(("Point", "Marked on", "Note"), rows, columns: (auto, 42mm, 1fr), align: left)
}

#let lettering(body) = {
  set text(10.5pt, font: fonts, fill: colours.ink, lang: "en", region: "GB", hyphenate: false)
  set text(top-edge: 0.66em) // the same for every script, so that neighbouring cells share a baseline
  set par(leading: 0.58em, spacing: 0.95em)
  set list(spacing: 0.7em)
  body
}

#let paper(title, running, body, size: "a4", masthead: none) = {
  set document(title: title, date: auto)
  show: lettering
  let margin = (if size == "a4" { 210mm } else { 8.5in } - text-width) / 2
  set page(
    paper: if size == "a4" { "a4" } else { "us-letter" },
    margin: if size == "a4" { (x: margin, top: 23mm, bottom: 22mm) } else { (x: margin, top: 19mm, bottom: 18mm) },
    header: small(running),
    footer: context small[#if here().page() == 1 { data.release } else { data.software } #h(1fr) Page #counter(page).display() of #counter(page).final().first()],
  )
  show heading.where(level: 1): it => block(above: 1.35em, below: 0.65em, sticky: true, text(13.5pt, weight: "semibold", it.body))
  show heading.where(level: 2): it => block(above: 1.3em, below: 0.7em, sticky: true, text(11.5pt, weight: "semibold", it.body))
  masthead
  block(below: 0.7em, text(21pt, weight: "semibold", title))
  block(above: 0pt, below: 0.8em, line(length: 100%, stroke: 0.8pt + colours.ink))
  body
}

#let end-mark = block(above: 2em, width: 100%, align(center, small[— End of report —]))
