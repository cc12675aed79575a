LOCAL INSTANCE Integers
LOCAL INSTANCE Sequences
LOCAL INSTANCE TLC
LOCAL INSTANCE IOUtils

SVGElem(tag, style, parts, content) ==
    [name |-> tag, attrs |-> style, children |-> parts, innerText |-> content]
LOCAL Shape(tag, numbers, style, content) ==
    SVGElem(tag, [key \in DOMAIN numbers |-> ToString(numbers[key])] @@ style, <<>>, content)

Line(fromX, fromY, toX, toY, style) ==
    Shape("line", [x1 |-> fromX, y1 |-> fromY, x2 |-> toX, y2 |-> toY], style, "")
Circle(atX, atY, radius, style) ==
    Shape("circle", [cx |-> atX, cy |-> atY, r |-> radius], style, "")
LOCAL Box(atX, atY, wide, high) == [x |-> atX, y |-> atY, width |-> wide, height |-> high]
Rect(atX, atY, wide, high, style) == Shape("rect", Box(atX, atY, wide, high), style, "")
Image(atX, atY, wide, high, link, style) ==
    Shape("image", Box(atX, atY, wide, high), "xlink:href" :> link @@ style, "")
Text(atX, atY, content, style) == Shape("text", [x |-> atX, y |-> atY], style, content)
Group(parts, style) == SVGElem("g", style, parts, "")
Svg(parts, style) == SVGElem("svg", style, parts, "")

SVGDoc(parts, atX, atY, wide, high, style) ==
    LET Word(number) == ToString(number) \o " "
        frame == [xmlns |-> "http://www.w3.org/2000/svg",
                  viewBox |-> Word(atX) \o Word(atY) \o Word(wide) \o ToString(high)]
    IN Svg(<<parts>>, frame @@ "xmlns:xlink" :> "http://www.w3.org/1999/xlink" @@ style)

PointOnLine(start, end, parts) ==
    [axis \in {"x", "y"} |-> start[axis] + ((end[axis] - start[axis]) \div parts)]

SVGSerialize(picture, prefix, number) ==
    Serialize(SVGElemToString(picture), prefix \o zeroPadN(number, 3) \o ".svg",
              [format |-> "TXT", charset |-> "UTF-8", openOptions |-> <<>>])
