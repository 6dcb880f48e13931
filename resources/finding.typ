// What the report and its annex both say of one finding.
#import "case.typ": *
#let findings = data.statements
#let marks = (accept: "✓", reject: "✗", abstain: "–")
#let lead(finding) = colours.at(if finding.strength == none { finding.decision } else { finding.strength.role })
#let reads-otherwise(finding) = finding.changed != none and finding.changed.reads_otherwise
#let named(item) = [*#item.label* · #if item.exhibit != none [exhibit #own(item.exhibit) · ]#file-name(item.file)]
#let about(finding) = [#named(finding)#if finding.basis != none [ · #finding.basis]]
#let concluded(finding) = if finding.conclusion == none { text(9.5pt, fill: colours.muted)[None is recorded.] } else { strong(own(finding.conclusion)) }

#let verdict(finding) = {
  set par(spacing: 0.55em, leading: 0.48em)
  let headline(words) = par(text(11pt, weight: "semibold", fill: lead(finding), words))
  if finding.strength == none {
    headline(if finding.decision == "none" { finding.plain.headline } else { finding.headline })
    if not finding.nobody { par(breakable(finding.explanation)) }
  } else {
    headline(finding.strength.headline)
    par(finding.strength.sentence)
    par[*Verdict:* #finding.headline. #finding.explanation]
  }
  set text(9pt)
  let sensitivity = (finding.compared, finding.leaning, if finding.strength != none { finding.strength.left_out }).filter(one => one != none)
  if sensitivity != () { par(sensitivity.map(own).join(" ")) }
  for warning in finding.warnings { par[*Note.* #breakable(warning)] }
  if reads-otherwise(finding) { par[*First shown as:* #finding.changed.first. Page #page-of(<history>) says what changed.] }
}
