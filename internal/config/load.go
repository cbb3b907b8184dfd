package config

import (
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/gavel/gavel/aggregate"
	"github.com/gavel/gavel/internal/lib/textfile"
)

const maxFileBytes = 4 << 20

// Load reads and validates a file. No path gives the zero configuration.
//
// A command that names the sections it uses needs no environment variable that
// only the others read. Unknown keys are errors everywhere.
func Load(path string, engine *aggregate.Engine, sections ...string) (*Config, error) {
	if path == "" {
		return &Config{}, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w; check the path in --config or $GAVEL_CONFIG", err)
	}
	defer func() { _ = file.Close() }()
	text, err := textfile.Read(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, fmt.Errorf("cannot read the configuration: %w; check the path in --config or $GAVEL_CONFIG", err)
	}
	if len(text) > maxFileBytes {
		return nil, fmt.Errorf("%s is larger than 4 MiB, which is the limit for a configuration", path)
	}
	c, err := parse(text, engine, sections)
	if err != nil {
		err = blameWhitespace(string(text), err)
	}
	if p, ok := errors.AsType[*problem](err); ok {
		p.file = path
	}
	return c, err
}

func parse(text []byte, engine *aggregate.Engine, used []string) (*Config, error) {
	root, err := parseTree(text)
	if err != nil {
		return nil, err
	}
	c := new(Config)
	uses := func(key string) bool { return len(used) == 0 || slices.Contains(used, key) }
	if err := (decoder{uses}).decode(root, nil, reflect.ValueOf(c).Elem()); err != nil {
		return nil, err
	}
	for _, s := range c.sections(engine) {
		if !uses(s.key) {
			continue
		}
		if p, ok := errors.AsType[*placed](at(s.check(), s.key)); ok {
			return nil, &problem{line: root.lineOf(p.path, p.err.Error()), path: p.path, err: p.err}
		}
	}
	return c, nil
}

// problem is an error with its place. It never quotes the file, which may hold secrets.
type problem struct {
	file string
	line int
	path []string
	err  error
}

func (p *problem) Error() string {
	if len(p.path) == 0 {
		return fmt.Sprintf("%s:%d: %v", p.file, p.line, p.err)
	}
	return fmt.Sprintf("%s:%d: %s: %v", p.file, p.line, strings.Join(p.path, "."), p.err)
}

func (p *problem) Unwrap() error { return p.err }
