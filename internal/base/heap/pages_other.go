//go:build !linux

package heap

func prepareNextPages() {}

func preferHugePages(int) {}
