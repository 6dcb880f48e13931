// The report on a validation run.
#import "style.typ": *
#show: paper.with("Validation report", [Validation report #h(1fr) #data.date])

#for (number, corpus) in data.corpora.enumerate() {
  if number > 0 { pagebreak() }
  heading(corpus.name)
  par(corpus.protocol)
  for warning in corpus.warnings { notice[*Warning.* #warning] }
  for section in corpus.sections {
    heading(level: 2, section.title)
    for warning in section.warnings { notice[*Warning.* #warning] }
    for one in section.tables {
      block(breakable: one.rows.len() > if one.named { 36 } else { 24 }, width: 100%, above: 1em, {
        set text(9.5pt)
        if one.title != section.title { block(below: 0.5em, sticky: true, strong(one.title)) }
        if one.rows != () {
          ruled(
            one.head,
            one.rows.enumerate().map(((place, row)) => row.map(breakable).map(cell => if place in one.totals { strong(cell) } else { cell })),
            columns: if one.numeric.any(n => n) { one.numeric.map(n => if n { 1fr } else if one.named { 3.2fr } else { auto }) } else { (auto, 1fr) },
            align: one.numeric.map(n => if n { right } else { left }),
          )
        }
        block(above: 0.6em, par(leading: 0.45em, small(one.note)))
      })
    }
    for two in section.figures.chunks(2) { block(above: 1.4em, if two.len() == 2 { pair(..two.map(plate)) } else { plate(two.first()) }) }
  }
}
#end-mark
