LOCAL INSTANCE Sequences
LOCAL INSTANCE SequencesExt

\* Empty parts at the start get no separator.
LOCAL Joined(parts, separator) ==
    FoldLeft(LAMBDA text, part : text \o (IF text = "" THEN "" ELSE separator) \o part, "", parts)
LOCAL Lines(parts) == Joined(parts, "\n")
LOCAL Quoted(text) == "\"" \o text \o "\""
LOCAL Having(name, value) == " " \o name \o "=" \o Quoted(value)
LOCAL Element(tag, attributes, content) ==
    Lines(<<"<" \o tag \o attributes \o ">">> \o content \o <<"</" \o tag \o ">">>)

HTMLFill(template, replacements) ==
    FoldLeft(LAMBDA text, pair : ReplaceFirstSubSeq(pair[2], pair[1], text), template, replacements)

HTMLAttribute(name, value) == name \o ": " \o value \o ";"
HTMLClass(selector, attributes) == Lines(<<selector \o " {", Lines(attributes), "}">>)
HTMLSize(width, height) == HTMLAttribute("width", width) \o " " \o HTMLAttribute("height", height)
HTMLFlexCenterAttributes ==
    Lines(<<"display: flex;", "align-items: center;", "justify-content: center;">>)
HTMLDefaultStyle ==
    Lines(<<HTMLClass(".default_grid", <<"display: grid;">>),
            HTMLClass(".default_box", <<"border: 1px solid black;">>),
            HTMLClass(".default_circle", <<"border-radius: 50%;">>)>>)
HTMLStyleSheet(classes) ==
    Element("style", Having("type", "text/css"), <<HTMLDefaultStyle, Lines(classes)>>)

HTMLNewLine == "<br>"
HTMLScriptFile(source) == "<script" \o Having("src", source) \o "></script>"
HTMLScript(statements) == Element("script", "", <<Lines(statements)>>)
HTMLLink(target, relation) == "<link" \o Having("href", target) \o Having("rel", relation) \o "/>"
HTMLHeader(title, links, classes) ==
    Element("head", "", <<"<meta" \o Having("charset", "UTF-8") \o ">",
                          "<title>" \o title \o "</title>", Lines(links), HTMLStyleSheet(classes)>>)
HTMLBody(content) == Element("body", "", <<content>>)
HTMLDocument(header, body, scripts) ==
    "<!DOCTYPE html>\n" \o Element("html", "", <<header, body, Lines(scripts)>>)

LOCAL Division(id, attributes, children) ==
    Element("div", Having("id", id) \o attributes, <<Lines(children)>>)
LOCAL Classes(first, others) == Having("class", first \o " " \o Joined(others, " "))
HTMLFrame(id, children) == Division(id, "", children)
HTMLGridContainer(id, classes, children) == Division(id, Classes("default_grid", classes), children)
HTMLBox(id, classes, size, children) ==
    Division(id, Classes("default_box", classes) \o Having("style", size), children)
HTMLCircle(id, classes, size, children) ==
    HTMLBox(id, Cons("default_circle", classes), size, children)
HTMLText(id, text) == Element("span", Having("id", id), <<text>>)
HTMLSVG(id, frame, size, picture) ==
    Element("svg", Having("id", id) \o Having("viewBox", frame) \o Having("style", size),
            <<picture>>)

LOCAL Lookup(id) == "document.getElementById(" \o Quoted(id) \o ")"
HTMLJSLineElems(from, to) == Lookup(from) \o ", " \o Lookup(to)
LOCAL Arrow(from, to, gap, color, settings) ==
    "new LeaderLine(" \o HTMLJSLineElems(from, to) \o "," \o gap
        \o "{color: '" \o color \o "', size: " \o settings \o "})"
HTMLJSLine(from, to, color, size) == Arrow(from, to, " ", color, size)
HTMLJSLineDash(from, to, color, size) == Arrow(from, to, "  ", color, size \o ", dash: true")
HTMLJSKeyListener(handlers) ==
    "window.onkeyup = function(event) {\nlet key = event.key.toUpperCase();\n"
        \o Lines(handlers) \o "\n}"
HTMLJSNavigationKey(key, page) ==
    "if(key == '" \o key \o "'){\nwindow.location.replace(" \o Quoted(page) \o ");\n}"
