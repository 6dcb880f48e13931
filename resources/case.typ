// The parts that the full report and the batch summary share.
#import "style.typ": *
#let (case, method, screening) = (data.case, data.method, data.screening)
#let combined = method.name == "combined"
#let stated(value, otherwise: "not stated") = if value in ("", none) { text(fill: colours.muted, otherwise) } else { own(value) }
#let when(time) = time.slice(0, 10) + " " + time.slice(11, 16) + " (UTC" + time.slice(19).replace("-", "−") + ")"
#let page-of(name) = context link(name, str(counter(page).at(name).first()))
#let tallied(counts) = counts.map(one => thousands(one.count) + " " + lower(one.name)).join(", ")

#let day(time) = {
  let (year, month, day) = time.slice(0, 10).split("-").map(int)
  datetime(year: year, month: month, day: day).display("[day padding:none] [month repr:long] [year]")
}
#let several = data.people.len() > 1
#let listing(parts) = parts.join(", ", last: " and ")

// The first page has room for this much of each detail. Whatever is cut there follows in full.
#let details = (
  laboratory: ("Laboratory", 120), address: ("Address", 160), identifier: ("Case", 70),
  known_writer: (if several { "Known writers" } else { "Known writer" }, 90), examiner: ("Examiner", 70),
  instructed_by: ("Instructed by", 120), reviewer: ("Reviewer", 70), request: ("Request", 420),
)
#let on-one-line(key) = case.at(key).replace("\n", if key == "address" { ", " } else { " " })
#let briefly(key) = cut(on-one-line(key), details.at(key).last())
#let overlong = details.keys().filter(key => briefly(key) != on-one-line(key))

#let running = [
  #if case.identifier != "" [Case #own(cut(briefly("identifier"), 30)) ·] Report #data.report.identifier #h(1fr)
  #if case.generated [Generated signatures ·]
  #if data.authorisation == none { text(10pt, weight: "bold", fill: colours.reject)[DRAFT] } else [Authorised]
]
#let case-paper(title, body) = paper(title, size: case.paper, masthead: if case.laboratory + case.address != "" or data.logo != none {
  block(below: 1.1em, grid(
    columns: (1fr, auto), column-gutter: 6mm, align: horizon,
    {
      text(12pt, fill: colours.muted, smallcaps(own(briefly("laboratory"))))
      if case.address != "" { block(above: 0.5em, small(own(briefly("address")))) }
    },
    if data.logo != none { box(width: 50mm, align(right, layout(_ => {
      let logo = image.with(bytes(data.logo), format: "svg", alt: "The laboratory's logo")
      if measure(logo(height: 12mm)).width > 50mm { logo(width: 50mm) } else { logo(height: 12mm) }
    }))) },
  ))
}, running, body)

#let particulars() = {
  set text(9.5pt)
  let row(key) = (details.at(key).first(), stated(briefly(key)))
  grid(
    columns: (3fr, 2fr), column-gutter: 4.2mm,
    facts(..("identifier", "instructed_by", "examiner", "known_writer").map(row)),
    facts(
      ("Report", data.report.identifier), ("Date", day(data.report.date)),
      ("Status", if data.authorisation == none [Draft, not yet authorised] else [Authorised by #own(cut(data.authorisation.by, 70))]),
      ..if case.reviewer != "" {
        let pointer = if data.review.note != "" [, whose note is at the end of this report]
        (("Reviewer", [#stated(briefly("reviewer"))#pointer]),)
      },
    ),
  )
  if case.generated { notice[*Demonstration.* This case began with signatures that a program generated. They belong to no person.] }
  if method.foreign != none { notice[*Recorded findings.* They are from another version of the program, and were not worked out again for this report.] }
  if data.unlogged > 0 {
    notice[*Not yet in the case file.* The work on this case was interrupted. #counted(data.unlogged, "result") had to be worked out for this report, and the case's own record lacks #if data.unlogged == 1 [it] else [them].]
  }
  if data.search != none { notice[*Picked by a search.* #breakable(data.search)] }
}

#let question() = {
  heading[The question]
  set text(10pt)
  block(below: 0.8em, if case.request == "" [Did the known writer write each questioned signature? #stated("", otherwise: "No other request is recorded.")] else { prose(briefly("request")) })
  set text(9.5pt)
  set par(leading: 0.5em)
  let writer = if several [the person whose name a signature bears (the _known writer_)] else [the known writer]
  [
    The _references_ are signatures that are taken to be by #writer. A computer program measures how closely a
    questioned signature follows them.
    #if combined [
      It weighs two explanations: (1)~#method.propositions.at(0)\; (2)~#method.propositions.at(1). It also makes a
    ] else [It makes a]
    _yes-or-no test_: is the signature alike enough to be called consistent with the references?
  ]
}

#let selection() = if screening.reported < screening.screened {
  let removed = screening.removed
  notice[
    *This report covers #thousands(screening.reported) of the #thousands(screening.screened) questioned items that were screened.*
    Those in the case fell as follows: #tallied(data.plain.screened).
    #if removed != () [
      Removed from the case after a result had been shown: #thousands(removed.len())
      (#removed.slice(0, calc.min(8, removed.len())).join(", ")#if removed.len() > 8 [ and others]). The case keeps each result.
      #if screening.removed_references > 0 [Of these, #thousands(screening.removed_references) came from files that are now among the references.]
    ]
    #screening.by_chance
  ]
}

#let reliance = block(width: 100%, inset: 8pt, fill: colours.wash, {
  set align(left)
  set text(9.5pt)
  set par(spacing: 0.75em, leading: 0.44em)
  par(text(10.5pt, weight: "semibold")[How far the program can be relied on])
  par[
    #data.plain.errors No figure here is the probability that a signature is genuine, or that a finding is wrong.
    A disguised signature, illness and age were not tested.
  ]
  par[
    The program also checks whether a questioned signature is a copy of one of its references, or of another questioned one. #data.copying
  ]
  if data.plain.history != none { par[*In the course of the work.* #data.plain.history See page #page-of(<history>).] }
  par[
    The program only measures. The opinion on who wrote a signature is the examiner's#if data.opinion.trim() != "" [, with reasons on page #page-of(<opinion>)] else if data.conclusions == () [, and none is recorded].
  ]
})
// It floats to the foot of the first page, so that no number of findings can push it off.
#let reliance-at-the-foot() = place(bottom, float: true, clearance: 1em, reliance)

#let contents() = block(breakable: false, above: 1.2em, {
  heading(level: 2, outlined: false)[Contents of the whole report]
  set text(10pt)
  set outline.entry(fill: text(fill: colours.muted, repeat(gap: 0.35em)[.]))
  outline(title: none, depth: 1)
})

#let details-in-full() = if overlong != () {
  heading[The case details in full]
  for key in overlong { heading(level: 2, bookmarked: false, details.at(key).first()); prose(case.at(key)) }
}

#let continuity(level: 2) = if case.continuity.trim() != "" { heading(level: level)[Continuity]; text(10pt, prose(case.continuity)) }

#let opinion(level: 2) = {
  [#heading(level: level)[The examiner's opinion] <opinion>]
  block(sticky: true, small[This section is the examiner's own. The program neither wrote nor checked it, and none of it enters a measurement.])
  block(width: 100%, inset: (left: 10pt, y: 3pt), stroke: (left: 0.8pt + colours.ink), {
    if data.opinion.trim() == "" { emph[No reasons are recorded.] } else { prose(data.opinion) }
    for view in data.views {
      block(above: 1.3em, below: 0.6em, sticky: true)[
        *View of #view.label* #h(0.4em)
        #small[Recorded #if view.blind [before the case had shown any result for it] else [after the case had shown a result for it].]
      ]
      prose(view.text)
    }
  })
}

#let change-list(changed) = if changed.changes != () {
  block(sticky: true, below: 0.6em)[What changed#if changed.earlier_changes > 0 [, after #counted(changed.earlier_changes, "earlier change") in the log]:]
  list(spacing: 0.5em, ..changed.changes.map(breakable))
}
#let scored(words, score) = if score == none { words } else [#words (score #score)]

// Each of `altered` is a finding whose result is not the one that was first shown.
#let history(altered, level: 2) = {
  [#heading(level: level)[How the results were reached] <history>]
  set text(9.5pt)
  if data.changes != none { par[*Changed since first shown.* #data.changes] }
  if altered != () {
    let row(one) = (strong(one.label), scored(one.changed.first, one.changed.first_score), scored(one.changed.final, one.changed.final_score))
    text(9pt, ruled(("Item", "First shown as", "Final"), altered.map(row), columns: (auto, 1fr, 1fr), align: left, inset: 3pt))
  }
  text(9pt, change-list(data.all_changes))
  let aside = data.people.map(person => person.set_aside).flatten()
  if aside != () { par[Set aside, and not used for the reported findings: #listing(aside).] }
  if data.printed_sets == () {
    par[The log records no result for these signatures with any other set of references.]
  } else {
    block(sticky: true)[*Every set of references that was tried.* For each signature that was compared with any set but the reported one, this gives the last result with each.]
    let results(tried) = tried.results.map(one => [#one.label: #one.result.#if one.final [ *Reported.*]]).join(linebreak())
    let row(tried) = ([#if several or tried.person not in ("", case.known_writer) [#own(tried.person): ]#tried.in_brief (#tried.references.len())], results(tried))
    text(9pt, ruled(("References", "Results"), data.printed_sets.map(row), columns: (40mm, 1fr), align: left, inset: 3pt))
  }
  if data.sets_unrecorded { par[Results from an earlier release do not record which references they rest on.] }
}

#let error-rates() = if data.validation != () {
  set text(9.5pt)
  block(sticky: true)[
    The pass mark of the yes-or-no test is a _threshold_ on the score. The operating point is #method.operating_point.
    These errors were measured #if data.fitted_on == none [on other writers] for the profile “#own(method.profile.name)”. Each interval is in brackets.
  ]
  let row(one) = (
    [#one.labels#if several [ (#own(one.people.join(", ")))]],
    [#counted(one.writers, "writer"), #one.references references each#if one.condition != none [, #one.condition condition]],
    one.threshold, ..one.rates.map(rate => [#rate.frequency \ (#rate.interval)]),
  )
  block(breakable: false, text(9pt, ruled(
    ("For", "Tested on", "Threshold", "Imitations accepted", "Own signatures rejected"), data.validation.map(row),
    columns: (1fr, 1.2fr, auto, auto, auto), align: (left, left, right, right, right), inset: 3pt,
  )))
  for unmet in data.validation.map(one => one.unmet).dedup().filter(one => one != none) { par(unmet) }
}

#let limits() = {
  set text(9.5pt)
  list(spacing: 0.6em, ..data.limits, ..(data.fitted_on, method.foreign).filter(one => one != none).map(strong))
}

#let signing() = {
  set text(10pt)
  if data.conclusions != () {
    heading[The laboratory's scale of conclusions]
    text(9.5pt, list(spacing: 0.5em, ..case.scale.map(own)))
  }
  if case.qualifications.trim() != "" { heading[The examiner's qualifications]; prose(case.qualifications) }
  let to-sign(role, name) = grid(
    columns: (1fr, 1fr, 34mm), column-gutter: 6mm, row-gutter: 4pt, align: bottom,
    ..(own(name), none, none).map(body => block(width: 100%, inset: (top: 9mm, bottom: 4pt), stroke: (bottom: 0.5pt + colours.ink), [#body#hide[x]])),
    small(role), small[Signature], small[Date],
  )
  let declared = case.declaration.trim() != ""
  // The signature never stands on a page without the end of what it signs.
  block(sticky: true, above: 1.5em, {
    heading(if declared [Declaration and signature] else [Signature])
    if declared { prose(case.declaration) }
  })
  block(breakable: false, width: 100%, {
    to-sign("Examiner", briefly("examiner"))
    if case.reviewer != "" { to-sign("Reviewer", briefly("reviewer")) }
    set text(9.5pt)
    set par(spacing: 0.6em)
    v(2mm)
    let review = data.review
    if review != none {
      par[
        A review by #own(review.by) was recorded on #when(review.time).
        #if review.changes_since > 0 [*The case has had #counted(review.changes_since, "change") since, which that review does not cover.*]
        #if review.note != "" [The reviewer's note: #own(review.note)]
      ]
    }
    if data.authorisation != none { par[The case was authorised by *#own(data.authorisation.by)* on #when(data.authorisation.time).] }
    par(small[Typeset with #data.software, on #when(data.report.date). The last hash of the case's log is #code(data.log_hash)])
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
    let pictures = ("before", "after").map(name => data.pictures.at(item.label).at(name, default: none)).filter(one => one != none).map(picture)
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
          if several and item.label.starts-with("K") { par[A reference of #own(data.people.find(person => item.label in person.references).name).] }
          if item.exhibit != none { par[Exhibit #own(item.exhibit).] }
          if item.set_aside { par[Set aside, and not used.] }
        },
        ..if large { (pair(..pictures),) } else { pictures },
      )
      block(above: 4.5pt, text(fill: colours.muted)[SHA-256 #if item.sha256 == none [unknown] else { code(item.sha256) }])
    })
  }
  for warning in data.references.warnings { par(text(9pt)[*Note.* #breakable(warning)]) }
  for figure in data.alike { plate(figure) }
}

#let method-and-validation() = [
  #let settings = method.settings
  #set par(justify: true)
  = Method
  #block(breakable: false, sticky: true, facts(
    ("Software", data.software), ..if method.foreign != none { (("Findings by", [engine #method.engine]),) },
    ("References", [#data.references.distinct distinct; #data.references.originals of the #data.references.listed listed are declared originals]),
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
    These hold for #one.labels.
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
