package webhook

import (
	"context"
	"errors"
	"io"
	"net/http"
	"os"
	"runtime"
	"time"

	"golang.org/x/sync/semaphore"
)

const (
	// maxBody holds two objects of the API server's largest size, and the rest of a review.
	maxBody = 7 << 20
	// maxBuffered bounds the bodies of all requests in flight together.
	maxBuffered = 64 << 20
	// requestCost is charged to that bound for each waiting request, so that it limits their number too.
	requestCost = 32 << 10
	// readTimeout is how long a client may take to send a request.
	readTimeout = 4 * time.Second
)

var (
	tooLarge   = &refusal{http.StatusRequestEntityTooLarge, outcomeTooLarge, "the body is larger than 7 MiB"}
	tooSlow    = &refusal{http.StatusRequestTimeout, outcomeTooSlow, "the body did not arrive in time"}
	overloaded = &refusal{http.StatusServiceUnavailable, outcomeOverloaded, "too many reviews are in flight"}

	errNoRoom = errors.New("no room for the body")
)

// limits bounds the work in flight.
type limits struct {
	buffered *semaphore.Weighted
	slots    *slots
}

func newLimits() *limits {
	// Evaluation is CPU-bound. Spare slots keep one slow review from holding up the rest.
	return &limits{buffered: semaphore.NewWeighted(maxBuffered), slots: newSlots(int64(2 * runtime.GOMAXPROCS(0)))}
}

// readBody charges for bytes as they arrive, so a slow client holds only what it has sent.
// If it leaves some unread it closes the connection, or net/http would wait for the rest before it answers.
func (l *limits) readBody(ctx context.Context, w http.ResponseWriter, r *http.Request) (body []byte, release func(), _ *refusal) {
	if r.ContentLength > maxBody {
		w.Header().Set("Connection", "close")

		return nil, nil, tooLarge
	}

	if deadline, _ := ctx.Deadline(); time.Until(deadline) < readTimeout && r.ContentLength != 0 {
		// Where this is not supported, the server's own read timeout still holds.
		_ = http.NewResponseController(w).SetReadDeadline(deadline)
	}

	reader := &chargingReader{Reader: http.MaxBytesReader(w, r.Body, maxBody), account: l.buffered}
	release = func() { l.buffered.Release(reader.charged) }

	body, err := io.ReadAll(reader)
	if err == nil && reader.charge(requestCost) == nil {
		return body, release, nil
	}

	release()

	if err == nil {
		return nil, nil, overloaded
	}

	w.Header().Set("Connection", "close")

	_, exceeded := errors.AsType[*http.MaxBytesError](err)

	switch {
	case exceeded:
		return nil, nil, tooLarge
	case errors.Is(err, errNoRoom):
		return nil, nil, overloaded
	case errors.Is(err, os.ErrDeadlineExceeded):
		return nil, nil, tooSlow
	default:
		return nil, nil, malformed("the body broke off")
	}
}

type chargingReader struct {
	io.Reader

	account *semaphore.Weighted
	charged int64
}

func (r *chargingReader) Read(buffer []byte) (int, error) {
	n, err := r.Reader.Read(buffer)
	if full := r.charge(int64(n)); full != nil {
		return 0, full
	}

	return n, err
}

func (r *chargingReader) charge(bytes int64) error {
	if !r.account.TryAcquire(bytes) {
		return errNoRoom
	}

	r.charged += bytes

	return nil
}
