package deltadebug

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"testing"

	"pgregory.net/rapid"
)

func upTo(n int) []int {
	items := make([]int, n)
	for i := range items {
		items[i] = i
	}
	return items
}

func needs(wanted ...int) Test {
	return func(_ context.Context, kept []int) (bool, error) {
		return !slices.ContainsFunc(wanted, func(i int) bool { return !slices.Contains(kept, i) }), nil
	}
}

func TestExactlyWhatIsNeededStays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		items := upTo(rapid.IntRange(0, 60).Draw(t, "items"))
		wanted := slices.DeleteFunc(slices.Clone(items), func(int) bool { return rapid.IntRange(0, 5).Draw(t, "need") < 5 })
		kept, err := Minimize(context.Background(), items, rapid.IntRange(1, 8).Draw(t, "workers"), needs(wanted...))
		if err != nil || !slices.Equal(kept, wanted) {
			t.Fatalf("kept %v, want %v: %v", kept, wanted, err)
		}
	})
}

func TestItemsThatCanOnlyGoTogetherGo(t *testing.T) {
	kept, err := Minimize(t.Context(), upTo(7), 2, func(ctx context.Context, kept []int) (bool, error) {
		has, err := needs(0, 2, 4, 6)(ctx, kept)
		return has && slices.Contains(kept, 1) == slices.Contains(kept, 5), err
	})
	if err != nil || !slices.Equal(kept, []int{0, 2, 4, 6}) {
		t.Error(kept, err)
	}
}

func TestTheResultDoesNotDependOnTheWorkers(t *testing.T) {
	anyTwoOfThree := func(_ context.Context, kept []int) (bool, error) {
		return len(slices.DeleteFunc(slices.Clone(kept), func(i int) bool { return i != 3 && i != 14 && i != 25 })) >= 2, nil
	}
	alone, _ := Minimize(t.Context(), upTo(30), 1, anyTwoOfThree)
	for workers := 2; workers <= 8; workers++ {
		if kept, _ := Minimize(t.Context(), upTo(30), workers, anyTwoOfThree); len(kept) != 2 || !slices.Equal(kept, alone) {
			t.Errorf("%d workers kept %v, one kept %v", workers, kept, alone)
		}
	}
}

func TestASpentBudgetKeepsTheBestSoFar(t *testing.T) {
	var tests atomic.Int64
	kept, err := Minimize(t.Context(), upTo(32), 1, func(ctx context.Context, kept []int) (bool, error) {
		if tests.Add(1) > 2 {
			return false, ErrBudget
		}
		return needs(3)(ctx, kept)
	})
	if !errors.Is(err, ErrBudget) || !slices.Equal(kept, upTo(16)) {
		t.Error(kept, err)
	}
}
