package slack

import doc "github.com/gavel/gavel/internal/report/document"

// document adds a brief report, as report.Brief builds it.
func (p *post) document(brief doc.Document) {
	for _, b := range brief.Blocks {
		switch b.Kind {
		case doc.KindTable:
			figures := make([]fact, len(b.Head))
			for i, name := range b.Head {
				figures[i] = fact{label(name.String()), b.Rows[0][i].String()}
			}
			p.facts(figures...)
		case doc.KindSection:
			p.escaped(label(b.Text.String()), lines(b.Blocks))
		default:
			p.escaped("", lines([]doc.Block{b}))
		}
	}
}

// lines returns an escaped line for each paragraph and each entry of a list.
func lines(blocks []doc.Block) (escaped []string) {
	for _, b := range blocks {
		switch {
		case len(b.Text) == 0:
			escaped = append(escaped, lines(b.Blocks)...)
		case b.Kind != doc.KindEntry:
			escaped = append(escaped, safe(b.Text.WithIcons(), paragraphLength))
		case b.Text[0].Icon:
			escaped = append(escaped, safe(b.Text.WithIcons(), lineLength))
		default:
			escaped = append(escaped, safe("• "+b.Text.WithIcons(), lineLength))
		}
	}
	return escaped
}
