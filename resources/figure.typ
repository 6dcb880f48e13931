// Any figure as one picture.
#import "style.typ": *
#show: lettering
#set page(width: text-width + 4mm, height: auto, margin: 2mm)
#if data.captioned { plate(data.figure) } else { picture(data.figure) }
