package memo

import "testing"

func TestAPanicIsNotRemembered(t *testing.T) {
	var m Map[string, int]
	func() {
		defer func() { _ = recover() }()
		m.Get("key", func() int { panic("once") })
		t.Error("the panic is lost")
	}()
	if got := m.Get("key", func() int { return 1 }); got != 1 {
		t.Errorf("got %d", got)
	}
}
