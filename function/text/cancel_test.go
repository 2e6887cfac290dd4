package text

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/gsqld/gsqld/column"
	"github.com/gsqld/gsqld/function"
	"github.com/gsqld/gsqld/internal/testenv"
)

// Without cancellation, each of these matches would run for hours.
func TestLongMatchIsCanceled(t *testing.T) {
	s := strings.Repeat("a", 50_000_000)
	if _, err := matchLike(&testenv.ExpiringContext{Context: t.Context(), PollCount: 9}, s, 0, "%"+strings.Repeat("a_", 50_000)+"b", false); !errors.Is(err, context.Canceled) {
		t.Errorf("LIKE gives %v", err)
	}
	for _, name := range []string{"~", "regexp_count"} {
		subject, pattern := column.TextValue(s), column.TextValue(strings.Repeat("a.", 50_000)+"$")
		env := &function.Env{Execution: function.NewExecutionContext(&testenv.ExpiringContext{Context: t.Context(), PollCount: 99}, nil)}
		f := buildInEnv(t, env, name, function.Arg{Type: subject.Type}, constant(pattern))
		if _, err := f.Call(subject, pattern); !errors.Is(err, context.Canceled) {
			t.Errorf("%s returns %v, expected context.Canceled", name, err)
		}
	}
}
