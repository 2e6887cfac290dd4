package cuda

import (
	"regexp"
	"strings"
)

// library is the device library, split into declarations so that each kernel includes only those that it
// references. Parsing the rest would dominate a small kernel's compile time.
type library struct {
	declarations []declaration
	// indexesByName has the indexes of the functions and structs with each name.
	indexesByName map[string][]int
}

// declaration is a function or a struct or, if it has no name, anything else. Those are always kept.
type declaration struct {
	text, name string
	references []string
}

var (
	identifier       = regexp.MustCompile(`[A-Za-z_]\w*`)
	declaredName     = regexp.MustCompile(`^(?:template <.*>\s+)?(?:(?:INLINE|OUTLINE) [^(]*?(\w+)\(|struct (?:alignas\(.*?\) )?(\w+) \{)`)
	commentOrLiteral = regexp.MustCompile(`//.*|'(?:\\.|[^'\\])+'|"(?:\\.|[^"\\])*"`)
)

// splitLibrary splits source into top-level declarations, no two of which may share a line.
func splitLibrary(source string) *library {
	l := &library{indexesByName: map[string][]int{}}
	var text, code strings.Builder
	depth := 0
	for line := range strings.Lines(source) {
		bare := strings.TrimSpace(commentOrLiteral.ReplaceAllString(line, ""))
		if bare == "" && text.Len() == 0 {
			continue
		}
		text.WriteString(line)
		code.WriteString(bare + "\n")
		depth += strings.Count(bare, "{") - strings.Count(bare, "}")
		if depth == 0 && (strings.HasPrefix(bare, "#") || strings.HasSuffix(bare, ";") || strings.HasSuffix(bare, "}")) {
			l.add(text.String(), code.String())
			text.Reset()
			code.Reset()
		}
	}
	l.add(text.String(), code.String())
	return l
}

func (l *library) add(text, code string) {
	d := declaration{text: text, references: identifier.FindAllString(code, -1)}
	if match := declaredName.FindStringSubmatch(code); match != nil {
		d.name = match[1] + match[2]
	}
	l.indexesByName[d.name] = append(l.indexesByName[d.name], len(l.declarations))
	l.declarations = append(l.declarations, d)
}

// selectReachable returns the declarations that kernel references, directly or transitively, in source order.
func (l *library) selectReachable(kernel string) string {
	reached := map[string]bool{}
	var markReachable func(name string)
	markReachable = func(name string) {
		if reached[name] {
			return
		}
		reached[name] = true
		for _, i := range l.indexesByName[name] {
			for _, reference := range l.declarations[i].references {
				markReachable(reference)
			}
		}
	}
	for _, name := range append(identifier.FindAllString(kernel, -1), "") {
		markReachable(name)
	}
	var needed strings.Builder
	for _, d := range l.declarations {
		if reached[d.name] {
			needed.WriteString(d.text)
		}
	}
	return needed.String()
}
