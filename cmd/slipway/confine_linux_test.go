package main

import (
	"log"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

func init() {
	programs["confined"] = confined
	programs["opens-socket"] = func() { log.Print(unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)) }
	programs["starts-process"] = func() { log.Print(exec.Command("slipway", "version").Run()) }
}

// confined executes the program that its arguments name. The kernel kills it if it opens a socket or starts a process.
func confined() {
	const (
		load          = unix.BPF_LD | unix.BPF_W | unix.BPF_ABS
		jumpIfEqual   = unix.BPF_JMP | unix.BPF_JEQ
		jumpIfSet     = unix.BPF_JMP | unix.BPF_JSET
		callNumber    = 0
		firstArgument = 16
	)
	filter := []unix.SockFilter{
		{Code: load, K: callNumber},
		{Code: jumpIfEqual, K: unix.SYS_SOCKET, Jt: 4},
		{Code: jumpIfEqual, K: unix.SYS_CLONE3, Jt: 5},
		{Code: jumpIfEqual, K: unix.SYS_CLONE, Jf: 3},
		{Code: load, K: firstArgument},
		{Code: jumpIfSet, K: unix.CLONE_THREAD, Jt: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_KILL_PROCESS},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
		// A filter cannot read clone3's flags, and its callers fall back on clone.
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
	}
	runtime.LockOSThread()
	path, err := exec.LookPath(os.Args[1])
	if err == nil {
		err = unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)
	}
	if err == nil {
		program := &unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
		_, _, errno := unix.Syscall(
			unix.SYS_PRCTL, unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, uintptr(unsafe.Pointer(program)),
		)
		if errno != 0 {
			log.Fatal(errno)
		}
		err = syscall.Exec(path, os.Args[1:], os.Environ())
	}
	log.Fatal(err)
}
