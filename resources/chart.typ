// The comparison chart as one picture.
#import "style.typ": *
#show: lettering
#set page(width: 185mm, height: auto, margin: 8mm)
#if data.case != "" { small[Case #own(data.case)] }
#comparison-chart()
