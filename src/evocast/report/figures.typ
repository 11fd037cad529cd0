// A list of pages, each a list of figures as SVG. A page is as large as its figures.
#set document(date: none)
#for figures in json(bytes(sys.inputs.content)) {
  page(width: auto, height: auto, margin: 0pt, stack(..figures.map(svg => image(bytes(svg), format: "svg"))))
}
