#let content = json(bytes(sys.inputs.content))
#set document(title: content.title, date: none)
#set page(paper: "a4", margin: (x: 16mm, top: 14mm, bottom: 16mm), numbering: "1")
#set text(font: "DejaVu Sans", size: 8.5pt)
#set par(leading: 0.55em, spacing: 1em)
#show heading: set block(above: 1.4em, below: 0.7em)

#let answer(part) = block(
  width: 100%,
  fill: rgb("#eef4f9"),
  stroke: (left: 3pt + rgb("#0072b2")),
  inset: (x: 8pt, y: 6pt),
  spacing: 5pt,
  breakable: false,
  {
    part.question
    block(above: 0.7em, below: 0pt, text(size: 10pt, weight: "bold", part.verdict) + " " + part.text)
  },
)

#let data-table(part) = {
  let last = part.header.len() - 1
  let is-subheading(row) = row.slice(1).all(cell => cell == "")
  let body = part.rows.filter(row => not is-subheading(row))
  let lengths = range(last + 1).map(x => calc.max(0, ..body.map(row => row.at(x).clusters().len())))
  // A column of prose, or else the first column, takes the width that the others leave.
  let longest = calc.max(..lengths)
  let widest = if longest > 30 { lengths.position(length => length == longest) } else { 0 }
  // In a table of many columns, a header that is wider than its cells puts its brackets on a second line.
  let header = part.header.enumerate().map(((x, title)) => {
    if last > 3 and title.len() > lengths.at(x) { title.replace(" (", "\n(") } else { title }
  })
  let rows = part.rows.enumerate().map(((number, row)) => if number not in part.totals {
    row
  } else if is-subheading(row) {
    table.cell(colspan: last + 1, strong(row.first()))
  } else {
    row.map(strong)
  })
  set text(size: 8pt)
  block(breakable: part.rows.len() > 20, table(
    columns: range(last + 1).map(x => if x == widest { 1fr } else { auto }),
    align: (x, y) => (if x == last { right } else { left }) + (if y == 0 { bottom } else { top }),
    stroke: (_, y) => (bottom: if y == 0 { 0.6pt } else { 0.3pt + luma(215) }),
    inset: (x: 5pt, y: 3.5pt),
    table.header(..header.map(strong)),
    ..rows.flatten(),
  ))
}

#let shown(parts) = for (number, part) in parts.enumerate() {
  if part.kind == "heading" {
    if part.new_page { pagebreak(weak: true) }
    heading(level: 2, part.text)
  } else if part.kind == "answer" {
    answer(part)
  } else if part.kind == "notice" {
    block(width: 100%, fill: rgb("#fdf3dd"), inset: 8pt, part.text)
  } else if part.kind == "aside" {
    par(text(size: 8pt, fill: luma(70), part.text))
  } else if part.kind == "items" {
    list(spacing: 0.7em, ..part.items)
  } else if part.kind == "table" {
    data-table(part)
  } else if part.kind == "picture" {
    block(breakable: false, {
      block(below: 0.5em, image(bytes(part.svg), format: "svg"))
      text(size: 7.5pt, fill: luma(70), part.caption)
    })
  } else {
    // A paragraph stays with the table or figure that it introduces.
    block(sticky: parts.at(number + 1, default: part).kind in ("table", "picture"), spacing: 1em, par(part.text))
  }
}

// The answers, their figure and their caveats stay on one page, unless that needs smaller type than 6.5 pt.
#let one-page(body) = layout(size => {
  let fits(factor) = measure(block(width: size.width / factor, body)).height * factor <= size.height
  let factor = (1, 0.95, 0.9, 0.85, 0.8, 0.76).find(fits)
  if factor in (none, 1) { body } else {
    place(scale(factor * 100%, origin: top + left, block(
      width: size.width / factor,
      height: size.height / factor,
      body,
    )))
  }
})

#let title = block(below: 1em, text(size: 16pt, weight: "bold", content.title))
#let end = content.blocks.position(part => part.kind == "end of first page")
#if end == none {
  title
  shown(content.blocks)
} else {
  one-page(title + shown(content.blocks.slice(0, end)))
  pagebreak()
  shown(content.blocks.slice(end + 1))
}
