// Prints, as JSON, each use of a name that a Go module defines, as go/types resolves it.
package main

import (
	"encoding/json"
	"go/ast"
	"go/build"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

type place struct {
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Column int    `json:"column"`
}

type use struct {
	place
	Name    string  `json:"name"`
	IsField bool    `json:"isField"`
	Defined []place `json:"defined"`
}

type loader struct {
	module   string
	files    *token.FileSet
	standard types.Importer
	packages map[string]*types.Package
}

// Other modules are not fetched, so what passes through their types is unknown, and left out.
func (l *loader) Import(path string) (*types.Package, error) {
	if path != l.module && !strings.HasPrefix(path, l.module+"/") {
		if strings.Contains(strings.Split(path, "/")[0], ".") {
			return nil, fs.ErrNotExist
		}
		return l.standard.Import(path)
	}
	if l.packages[path] == nil {
		dir := "." + strings.TrimPrefix(path, l.module)
		found, _ := build.ImportDir(dir, 0)
		l.packages[path] = l.check(path, dir, found.GoFiles, nil)
	}
	return l.packages[path], nil
}

func (l *loader) check(path, dir string, names []string, info *types.Info) *types.Package {
	var parsed []*ast.File
	for _, name := range names {
		if file, err := parser.ParseFile(l.files, filepath.Join(dir, name), nil, 0); err == nil {
			parsed = append(parsed, file)
		}
	}
	checked, _ := (&types.Config{Importer: l, Error: func(error) {}}).Check(path, l.files, parsed, info)
	return checked
}

func (l *loader) placeOf(at token.Pos) place {
	position := l.files.PositionFor(at, false)
	return place{position.Filename, position.Line, position.Column}
}

func main() {
	manifest, _ := os.ReadFile("go.mod")
	files := token.NewFileSet()
	module := regexp.MustCompile(`module (\S+)`).FindStringSubmatch(string(manifest))[1]
	l := &loader{module, files, importer.ForCompiler(files, "source", nil), map[string]*types.Package{}}
	uses := []use{}
	filepath.WalkDir(".", func(dir string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			return nil
		}
		found, _ := build.ImportDir(dir, 0)
		info := &types.Info{Uses: map[*ast.Ident]types.Object{}}
		l.check(filepath.Join(module, dir), dir, append(found.GoFiles, found.TestGoFiles...), info)
		l.check(filepath.Join(module, dir)+"_test", dir, found.XTestGoFiles, info)
		for name, object := range info.Uses {
			if object.Pkg() == nil || !strings.HasPrefix(object.Pkg().Path(), module) {
				continue
			}
			variable, _ := object.(*types.Var)
			_, isFunction := object.(*types.Func)
			isField := variable != nil && variable.IsField()
			if isField || isFunction || object.Parent() == object.Pkg().Scope() {
				defined := []place{l.placeOf(object.Pos())}
				uses = append(uses, use{place: l.placeOf(name.Pos()), Name: name.Name, IsField: isField, Defined: defined})
			}
		}
		return nil
	})
	json.NewEncoder(os.Stdout).Encode(uses)
}
