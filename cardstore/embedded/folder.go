package embedded

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/gofrs/flock"
	"github.com/versity/versitygw/backend"
	"github.com/versity/versitygw/backend/posix"
	"github.com/versity/versitygw/s3err"
	"github.com/versity/versitygw/s3response"
)

// folder is the part of S3 that the store uses, on versitygw's posix backend.
// That backend takes a bucket's name as a path from the working directory, so
// folder gives it an absolute path for a name, and the process stays where it is.
type folder struct {
	backend.BackendUnsupported
	files *posix.Posix
	dir   string
}

const lockFolder = ".locks"

func openFolder(dir string) (*folder, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{posix.MetaTmpDir, lockFolder} {
		if err := makeDir(filepath.Join(dir, name)); err != nil {
			return nil, fmt.Errorf("make the data folder: %w", err)
		}
	}
	removeLeftovers(filepath.Join(dir, posix.MetaTmpDir))

	options := posix.PosixOpts{ForceNoObjLockFile: true, DataIntegrityEtag: true, IOBufferSize: 128 << 10}
	options.SetNewDirPerm(0o700)
	options.SetNewFilePerm(0o600)
	files, err := posix.New(".", statMeta{}, options)
	if err != nil {
		// The working directory is gone or closed to us, so nothing is lost by leaving it.
		files, err = posix.New(dir, statMeta{}, options)
	}
	if err != nil {
		return nil, fmt.Errorf("open the data folder: %w", err)
	}
	return &folder{files: files, dir: dir}, nil
}

// removeLeftovers clears the half-written files of killed processes, which
// exist only where the file system has no unnamed temporary files.
func removeLeftovers(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && time.Since(info.ModTime()) > time.Hour {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

func (f *folder) HeadBucket(context.Context, *s3.HeadBucketInput) (*s3.HeadBucketOutput, error) {
	return &s3.HeadBucketOutput{}, nil
}

func (f *folder) GetBucketAcl(context.Context, *s3.GetBucketAclInput) ([]byte, error) {
	return nil, nil
}

func (f *folder) GetBucketPolicy(context.Context, string) ([]byte, error) {
	return nil, s3err.GetAPIError(s3err.ErrNoSuchBucketPolicy)
}

func (f *folder) GetBucketCors(context.Context, string) ([]byte, error) {
	return nil, s3err.GetAPIError(s3err.ErrNoSuchCORSConfiguration)
}

func (f *folder) GetObjectLockConfiguration(context.Context, string) ([]byte, error) {
	return nil, s3err.GetAPIError(s3err.ErrObjectLockConfigurationNotFound)
}

func (f *folder) HeadObject(ctx context.Context, in *s3.HeadObjectInput) (*s3.HeadObjectOutput, error) {
	in.Bucket = &f.dir
	return f.files.HeadObject(ctx, in)
}

func (f *folder) GetObject(ctx context.Context, in *s3.GetObjectInput) (*s3.GetObjectOutput, error) {
	in.Bucket = &f.dir
	return f.files.GetObject(ctx, in)
}

func (f *folder) ListObjectsV2(ctx context.Context, in *s3.ListObjectsV2Input) (s3response.ListObjectsV2Result, error) {
	name := in.Bucket
	in.Bucket = &f.dir
	result, err := f.files.ListObjectsV2(ctx, in)
	result.Name = name
	return result, err
}

// PutObject adds what versitygw leaves out: the file is whole and on disk
// before it gets its name, and the name is on disk before the answer.
func (f *folder) PutObject(ctx context.Context, in s3response.PutObjectInput) (out s3response.PutObjectOutput, err error) {
	path, err := f.path(in.Key)
	if err != nil {
		return out, err
	}
	if err := makeDir(filepath.Dir(path)); err != nil {
		return out, diskError(err)
	}
	if in.IfNoneMatch != nil {
		lock := flock.New(filepath.Join(f.dir, lockFolder, fmt.Sprintf("%02x", sha256.Sum256([]byte(*in.Key))[0])))
		if err := lock.Lock(); err != nil {
			return out, diskError(err)
		}
		defer lock.Close()
	}
	in.Bucket = &f.dir
	out, err = f.files.PutObjectWithPostFunc(ctx, in, func(file *os.File) error {
		info, err := file.Stat()
		if err != nil {
			return err
		}
		if in.ContentLength != nil && info.Size() != *in.ContentLength {
			return s3err.GetAPIError(s3err.ErrContentLengthMismatch)
		}
		return file.Sync()
	})
	if err != nil {
		if in.Body != nil {
			_, _ = io.Copy(io.Discard, in.Body) // or the client would see a broken pipe, not the error
		}
		if errors.Is(err, s3err.GetAPIError(s3err.ErrExistingObjectIsDirectory)) {
			// versitygw says so whenever the file cannot be given its name.
			err = cmp.Or(tryNaming(path), err)
		}
		return out, diskError(err)
	}
	return out, diskError(syncDir(filepath.Dir(path)))
}

// DeleteObject leaves emptied folders, whose removal would race with writes into them.
func (f *folder) DeleteObject(_ context.Context, in *s3.DeleteObjectInput) (*s3.DeleteObjectOutput, error) {
	path, err := f.path(in.Key)
	if err != nil {
		return nil, err
	}
	if err = os.Remove(path); err == nil {
		err = syncDir(filepath.Dir(path))
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, diskError(err)
	}
	return &s3.DeleteObjectOutput{}, nil
}

func (f *folder) path(key *string) (string, error) {
	if key == nil || !filepath.IsLocal(*key) {
		return "", s3err.GetAPIError(s3err.ErrNoSuchKey)
	}
	return filepath.Join(f.dir, *key), nil
}

// diskError carries the system's words to the client, where versitygw would
// print them and answer "internal error".
func diskError(err error) error {
	var answer s3err.S3Error
	switch {
	case err == nil:
		return nil
	case errors.As(err, &answer):
		return answer
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return s3err.GetAPIError(s3err.ErrNoSpaceLeftOnDevice)
	}
	internal := s3err.GetAPIError(s3err.ErrInternalError)
	internal.Description = err.Error()
	return internal
}
