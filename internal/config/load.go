package config

import (
	"errors"
	"fmt"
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
// If sections are named, only those are validated, and an environment variable that only
// the others read need not be set. An unknown key is an error in any section.
func Load(path string, engine *aggregate.Engine, sections ...string) (*Config, error) {
	if path == "" {
		return &Config{}, nil
	}
	text, err := ReadFile(path)
	if err != nil {
		return nil, err
	}
	return Parse(path, text, engine, sections...)
}

// ReadFile returns a configuration file's text.
func ReadFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fmt.Errorf("cannot read the configuration: %w; check the path in --config or $GAVEL_CONFIG", err)
	}
	defer func() { _ = file.Close() }()
	text, err := textfile.ReadAtMost(file, maxFileBytes)
	if err != nil {
		return "", fmt.Errorf("%s cannot be read as a configuration: %w", path, err)
	}
	return string(text), nil
}

// source is a configuration file, which is kept so that a later error can name its line.
type source struct {
	path, text string
	root       *node
}

// Parse is Load for a file that has been read.
func Parse(path, text string, engine *aggregate.Engine, sections ...string) (*Config, error) {
	root, err := parseTree(text)
	c := &Config{file: source{path, text, root}}
	uses := func(key string) bool { return len(sections) == 0 || slices.Contains(sections, key) }
	if err == nil {
		err = decoder{uses}.decode(root, nil, reflect.ValueOf(c).Elem())
	}
	if err != nil {
		return nil, c.file.explain(err)
	}
	for _, s := range c.sections(engine) {
		if !uses(s.key) {
			continue
		}
		if err := s.check(); err != nil {
			return nil, c.Locate(At(err, s.key))
		}
	}
	return c, nil
}

// Locate adds the file and the line to an error from At. The error's path must start at a top-level key.
func (c *Config) Locate(err error) error {
	p, ok := errors.AsType[*placed](err)
	if !ok || c.file.root == nil {
		return err
	}
	return c.file.explain(&problem{line: c.file.root.lineOf(p.path, p.err.Error()), path: p.path, err: p.err})
}

func (s source) explain(err error) error {
	err = blameWhitespace(s.text, err)
	if p, ok := errors.AsType[*problem](err); ok {
		p.file = s.path
	}
	return err
}

// problem is an error with its file, line and keys. It never quotes the file's text, which may hold secrets.
type problem struct {
	file string
	line int
	path []string
	err  error
}

func (p *problem) Error() string { return fmt.Sprintf("%s:%d: %v", p.file, p.line, p.withoutPlace()) }

func (p *problem) Unwrap() error { return p.err }

// withoutPlace returns the error with its keys, but without the file and the line.
func (p *problem) withoutPlace() error {
	if len(p.path) == 0 {
		return p.err
	}
	return fmt.Errorf("%s: %w", strings.Join(p.path, "."), p.err)
}
