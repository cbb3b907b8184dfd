package docs_test

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/gavel/gavel/internal/lib/lists"
)

const module = "github.com/gavel/gavel/"

// importRule is one of depguard's rules.
type importRule struct {
	Files, Allow []string
	Deny         []struct{ Pkg string }
}

// denies follows depguard: the longest prefix decides.
func (r importRule) denies(folder string) bool {
	return slices.ContainsFunc(r.Deny, func(deny struct{ Pkg string }) bool {
		return strings.HasPrefix(module+folder, deny.Pkg) && !slices.ContainsFunc(r.Allow, func(allow string) bool {
			return strings.HasPrefix(module+folder, allow) && len(allow) >= len(deny.Pkg)
		})
	})
}

// layers returns the folders of internal/ in the order of the architecture page's table.
func layers(t *testing.T) (folders []string) {
	page, err := fs.ReadFile(repo, "docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "`internal/` is grouped by job")
	table, _, _ = strings.Cut(table, "The rest is not part of the program")
	for _, row := range regexp.MustCompile("(?m)^\\| `(\\w+)/` ").FindAllStringSubmatch(table, -1) {
		folders = append(folders, "internal/"+row[1])
	}
	return folders
}

func TestTheArchitecturePageHasEveryInternalFolder(t *testing.T) {
	folders, err := fs.Glob(repo, "internal/*")
	if err != nil {
		t.Fatal(err)
	}
	if listed := slices.Sorted(slices.Values(layers(t))); !slices.Equal(listed, folders) {
		t.Errorf("the page lists %v, and there are %v", listed, folders)
	}
}

func TestTheArchitecturePageNamesEveryPackage(t *testing.T) {
	page, err := fs.ReadFile(repo, "docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	theMap, _, _ := strings.Cut(string(page), "## One verdict's way")
	for _, pattern := range []string{"internal/*/*", "internal/*/*/*", "aggregate/*", "events/*", "*/internal/*"} {
		sources, _ := fs.Glob(repo, pattern+"/*.go")
		for _, folder := range slices.Compact(lists.Map(sources, path.Dir)) {
			name := path.Base(folder)
			if !strings.HasSuffix(name, "test") && !strings.Contains(theMap, "`"+name+"`") {
				t.Errorf("the map in docs/architecture.md does not name %s", folder)
			}
		}
	}
}

func TestTheLinterKeepsEachLayerFromThoseAboveIt(t *testing.T) {
	var config struct {
		Linters struct {
			Settings struct {
				Depguard struct{ Rules map[string]importRule }
			}
		}
	}
	text, err := fs.ReadFile(repo, ".golangci.yml")
	if err == nil {
		err = yaml.Unmarshal(text, &config)
	}
	if err != nil {
		t.Fatal(err)
	}
	order := layers(t)
	order = slices.Insert(order, slices.Index(order, "internal/config")+1, "consumer", "client", "aggregate")
	order = append(order, "events")
	for i, lower := range order {
		for _, higher := range order[:i] {
			denied := false
			for _, rule := range config.Linters.Settings.Depguard.Rules {
				denied = denied || slices.Contains(rule.Files, "**/"+lower+"/**") && rule.denies(higher)
			}
			if !denied {
				t.Errorf("no depguard rule in .golangci.yml keeps %s from importing %s", lower, higher)
			}
		}
	}
}
