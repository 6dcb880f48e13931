// The exhibits under the examiner's own numbers, with where each came from and how it was received.
#import "case.typ": *
#let by-label = data.items.map(item => (item.label, item)).to-dict()

#let kind(item) = if item.original [An original] else if item.declared_copy [A copy] else [Not declared an original]
#let origin(item) = [Source: #stated(item.source, otherwise: "unknown").#if item.received != none [ Received: #own(item.received).]]
#let boxed(item) = if item.label in data.automatic [Boxed automatically#if item.checked [, and checked].]

// What all of some items share is said once, above them.
#let exhibit-table(items, wide: true) = {
  let shared(part) = items.len() > 2 and items.map(part).dedup().len() == 1
  let parts = (origin, item => [#kind(item).], boxed)
  let common = parts.filter(shared).map(part => part(items.first())).filter(one => one != none)
  let apart = parts.filter(part => not shared(part))
  set text(9pt)
  if common != () { block(sticky: true, above: 0.6em, below: 0.5em)[_All of these:_ #common.join(" ")] }
  let remarks(item) = (
    ..apart.map(part => part(item)),
    if item.straightening != none [Straightened for measuring.], if item.at("corrected", default: false) [Cleaning corrected by hand.],
    if item.note != none { breakable(item.note) }, if item.set_aside [*Set aside, and not used.*],
  ).filter(one => one != none).join(" ")
  let thumbnail(item) = { let pictures = data.pictures.at(item.label); if "thumbnail" in pictures { picture(pictures.thumbnail) } }
  let name(item) = [#if item.exhibit != none [*#own(item.exhibit)* · ]#file-name(item.file)#if item.page > 1 [, page #item.page]]
  let described(item) = (strong(item.label), thumbnail(item), [#name(item) \ #if item.date == none { stated(none, otherwise: "date unknown") } else { own(item.date) }])
  let head = ("Item", "Signature", "Exhibit, file and date")
  set table.cell(breakable: items.any(item => (item.source, item.received, item.date).any(one => one != none and one.len() > 900)))
  let laid-out(head, rows, columns) = block(above: 0.5em, ruled(head, rows, columns: columns, align: left + horizon, inset: 3pt))
  if items.any(item => remarks(item) != none) {
    laid-out((..head, "Source and remarks"), items.map(item => (..described(item), remarks(item))), (9mm, 29mm, 1fr, 1.7fr))
  } else if wide {
    laid-out(head * 2, items.map(described), (9mm, 29mm, 1fr) * 2)
  } else {
    laid-out(head, items.map(described), (9mm, 29mm, 1fr))
  }
}

#let exhibits() = {
  heading[Exhibits]
  block(sticky: true, small[Each picture is cut from its file and scaled for print, and is otherwise as it was supplied.])
  let questioned = data.items.filter(item => item.label.starts-with("Q"))
  let page-plate(figure) = block(breakable: false, { picture(figure); caption[#file-name(figure.title), reduced, with its boxes drawn on.] })
  let plates = data.page_plates.map(page-plate)
  if questioned != () { heading(level: 2)[Questioned] }
  if plates.len() == 1 and questioned.len() <= 6 {
    grid(columns: (1fr, 38mm), column-gutter: 5mm, exhibit-table(questioned, wide: false), plates.first())
  } else if questioned != () {
    exhibit-table(questioned)
    if plates != () { block(above: 1em, grid(columns: (1fr,) * 4, gutter: 5mm, align: bottom, ..plates)) }
  }
  for person in data.people {
    heading(level: 2, if person.name == "" [References] else [References of #own(person.name)])
    if person.references == () { par(text(9.5pt)[There are none.]) } else { exhibit-table(person.references.map(label => by-label.at(label))) }
    if person.consistency != none { caption(person.consistency) }
    for warning in person.warnings { block(above: 0.6em, text(9pt)[*Note.* #breakable(warning)]) }
  }
  continuity()
}
