package client

import (
	"archive/zip"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"mime/multipart"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
	"github.com/reprobox/reprobox/internal/textfile"
)

// ImportOptions go with an imported HAR file.
type ImportOptions = model.ImportOptions

// ImportFiles holds the paths of an import's files. Only HAR is needed.
type ImportFiles struct {
	// HAR may be gzipped or zipped. Side files are taken from its folder.
	HAR string
	// Journey is a Chrome DevTools Recorder flow or a scenario.
	Journey string
	// Storage is a Playwright storage state or a cookie export.
	Storage string
}

// Import makes a redacted draft from a HAR file, to be saved or discarded.
func (c *Client) Import(ctx context.Context, files ImportFiles, options ImportOptions) (Draft, error) {
	if files.Journey != "" && options.Files == nil {
		// A file that is no scenario is for the appliance to read or refuse.
		if scenario, err := ParseScenarioFile(files.Journey, card.URLOptional); err == nil {
			if options.Files, err = ReadUploads(filepath.Dir(files.Journey), scenario.Steps); err != nil {
				return Draft{}, err
			}
		}
	}
	body, pipe := io.Pipe()
	defer body.Close()
	form := multipart.NewWriter(pipe)
	go func() { pipe.CloseWithError(writeImport(form, files, options)) }()
	draft, err := decode[Draft](c.rest.ImportHarWithBody(ctx, form.FormDataContentType(), body))
	if Code(err) == model.CodeBadImport {
		name := files.HAR
		if strings.HasPrefix(err.Error(), "journey") {
			name = files.Journey
		} else if strings.HasPrefix(err.Error(), "storage") {
			name = files.Storage
		}
		err = fmt.Errorf("%s: %w", name, err)
	}
	return draft, err
}

func writeImport(form *multipart.Writer, files ImportFiles, options ImportOptions) error {
	for _, file := range [][2]string{{"journey", files.Journey}, {"storage", files.Storage}, {"har", files.HAR}} {
		if err := writeFilePart(form, file[0], file[1]); err != nil {
			return err
		}
	}
	part, err := form.CreateFormField("options")
	if err == nil {
		err = json.NewEncoder(part).Encode(options)
	}
	if err != nil {
		return err
	}
	return form.Close()
}

func writeFilePart(form *multipart.Writer, field, path string) error {
	if path == "" {
		return nil
	}
	file, err := openInput(path)
	if err != nil {
		return err
	}
	defer file.Close()
	part, err := form.CreateFormFile(field, filepath.Base(path))
	if err != nil {
		return err
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() && field == "har" {
		if sides := sideFiles(io.NewSectionReader(file, 0, info.Size())); len(sides) > 0 {
			return writeArchive(part, file, sides)
		}
	}
	size, err := io.Copy(part, file)
	if err == nil && size == 0 && field != "har" {
		return inputErrorf("%s is empty; export it again, or leave it out", path)
	}
	return err
}

// sideFiles lists the files in which a HAR says that it keeps bodies. A HAR may
// come from anyone, so it cannot name a hidden file or one outside its folder.
func sideFiles(har io.Reader) []string {
	var names []string
	decoder := json.NewDecoder(textfile.NewReader(har))
	for previous := json.Token(nil); ; {
		token, err := decoder.Token()
		if err != nil {
			return slices.Compact(slices.Sorted(slices.Values(names)))
		}
		if name, isText := token.(string); isText && previous == "_file" && fs.ValidPath(name) && !strings.Contains("/"+name, "/.") {
			names = append(names, name)
		}
		previous = token
	}
}

// writeArchive zips a HAR with those of its side files that exist.
func writeArchive(w io.Writer, har *os.File, sides []string) error {
	folder, err := os.OpenRoot(filepath.Dir(har.Name()))
	if err != nil {
		return &InputError{err}
	}
	defer folder.Close()
	archive := zip.NewWriter(w)
	add := func(name string, content io.ReadCloser) error {
		defer content.Close()
		entry, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store})
		if err == nil {
			_, err = io.Copy(entry, content)
		}
		return err
	}
	for _, name := range sides {
		if info, err := folder.Stat(name); err != nil || !info.Mode().IsRegular() || strings.EqualFold(filepath.Ext(name), ".har") {
			continue // The import warns of each body that it lacks.
		}
		side, err := folder.Open(name)
		if err == nil {
			err = add(name, side)
		}
		if err != nil {
			return err
		}
	}
	if err := add("archive.har", io.NopCloser(har)); err != nil {
		return err
	}
	return archive.Close()
}
