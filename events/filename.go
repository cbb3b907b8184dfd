package events

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// Replay depends on these lists: under released rules, they must never change.
var extensions = strings.Fields(`
	adoc asm astro bash bat bazel bicep bzl c cc cfg cjs clj cljs cmake conf cpp cs cshtml csproj css csv cts cu cxx dart
	ejs elm env erb erl ex exs f90 fs gemspec go gql gradle graphql groovy h haml hbs hcl hh hpp hs htm html ini ipynb j2
	java jl js json json5 jsonc jsonl jsp jsx kt kts less lock lua m md mdx mjs mk ml mm mod mts nim nix pem php pl plist pm
	prisma properties proto ps1 py pyi pyx r rake razor rb rkt rs rst sass sbt scala scss sh sol sql sum sv svelte svg
	swift tex tf tfvars tmpl toml tpl ts tsv tsx twig txt v vb vue xaml xml yaml yml zig zsh`)

var wellKnownFiles = strings.Fields(`
	changelog codeowners containerfile dockerfile gemfile jenkinsfile justfile license makefile pipfile procfile rakefile readme`)

var (
	anyExtension = regexp.MustCompile(`/[^/]*\.[a-z][a-z0-9]*$`)
	dotFile      = regexp.MustCompile(`^\.[a-z]`)
)

// LooksLikeFile reports whether a word in a judge's text is a file's path, and not a name in the code such as yaml.load.
// A word with a folder may have any extension. Without one, it needs a common extension or a well-known name.
func LooksLikeFile(word string) bool {
	word = strings.ToLower(CleanPath(word))
	name := path.Base(word)
	return anyExtension.MatchString(word) || dotFile.MatchString(name) ||
		slices.Contains(wellKnownFiles, name) || slices.Contains(extensions, strings.TrimPrefix(path.Ext(name), "."))
}
