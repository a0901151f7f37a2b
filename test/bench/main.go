//go:build bench && unix

// Bench times bin/slipway beside its peers, and as its input grows. Run it with make bench.
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"time"
)

var (
	scale = flag.Float64("scale", 1, "multiply each number of objects by this")
	runs  = flag.Int("runs", 11, "take the median of so many runs")
	only  = flag.String("only", "", "run only the rows whose name has this text")
)

// The commands. Any finding fails a run, and so does an object that is left unchecked.
var (
	settings    = []string{"--fail-on=warning", "--namespace=prod", "--image=" + image + ":" + newTag}
	lint        = []string{"slipway", "lint", "--fail-on=warning", input}
	render      = slices.Concat([]string{"slipway", "render", input}, settings)
	function    = slices.Concat([]string{"slipway"}, settings)
	kubeconform = []string{"kubeconform", "-strict", "-schema-location", schemaLocation, "-"}
	kustomize   = []string{"kustomize", "build"}
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	if err := bench(); err != nil {
		log.Fatal("bench: ", err)
	}
}

func bench() (err error) {
	if *editedFile != "" {
		return timeEdits(filepath.Base(*editedFile), *editedFile, *editedLine)
	}
	kubernetes, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "k8s.io/kubernetes").Output()
	if err != nil {
		return fmt.Errorf("finding the Kubernetes module: %w", err)
	}
	dir, err := os.MkdirTemp("", "slipway-bench")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if err := os.Chdir(dir); err != nil {
		return err
	}
	fmt.Printf("%s/%s, %d cores, the median of %d runs\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), *runs)
	// Growth comes first, while this process is small: a child's peak memory counts it too.
	if err := growth("Work", "Objects", workloads); err != nil {
		return err
	}
	if err := growth("Shape", "Count", shapes); err != nil {
		return err
	}
	swagger := filepath.Join(strings.TrimSpace(string(kubernetes)), "api", "openapi-spec", "swagger.json")
	if err := errors.Join(writeSchemas(swagger), writeKustomization()); err != nil {
		return err
	}
	if err := peers(); err != nil {
		return err
	}
	return errors.Join(changeInFleet(), editInOverlays())
}

// The exit statuses that a job may be expected to have.
const clean, faulty = 0, 1

// growthRow is a command that is timed on a workload, and on one of ten times the size.
type growthRow struct {
	name    string
	write   workload
	objects int
	command []string
	status  int
}

var workloads = []growthRow{
	{"Lint one file", stream, 10_000, lint, clean},
	{"Render and lint one file", stream, 10_000, render, clean},
	{"Render and lint a ResourceList", resourceList, 1_000, function, clean},
	{"Lint a file for each object", smallFiles, 1_000, lint, clean},
	{"Lint CRDs", definitions, 200, lint, clean},
	{"Lint custom resources with CEL rules", customResources, 2_000, lint, clean},
}

func growth(subject, counted string, rows []growthRow) error {
	fmt.Printf("\n| %s | %s | Time | Time ratio | Peak memory |\n|---|---|---|---|---|\n", subject, counted)
	for _, row := range rows {
		if !strings.Contains(row.name, *only) {
			continue
		}
		objects := scaled(row.objects)
		err := errors.Join(prepare("small", row.write, objects), prepare("large", row.write, 10*objects))
		if err != nil {
			return err
		}
		costs, err := measure(job{"small", row.command, row.status}, job{"large", row.command, row.status})
		if err != nil {
			return err
		}
		from, to := costs[0], costs[1]
		fmt.Printf("| %s | %d to %d | %v to %v | %.1f | %d to %d MiB |\n", row.name, objects, 10*objects,
			from.rounded(), to.rounded(), to.over(from), from.peak>>20, to.peak>>20)
	}
	return nil
}

func peers() error {
	fmt.Print("\n| Work | Count | Slipway | Peer | Times as fast |\n|---|---|---|---|---|\n")
	for _, row := range []struct {
		name, peerName string
		write          workload
		count          int
		ours, peer     []string
	}{
		{"Lint objects", "kubeconform", stream, 100, lint, kubeconform},
		{"Lint objects", "kubeconform", stream, 10_000, lint, kubeconform},
		{"Render and lint objects; the peer only renders", "kustomize", stream, 1_000, render, kustomize},
		{"Build and lint overlays", "kustomize and kubeconform", overlays, 80, lint, script(buildsFile)},
		{"Render and lint charts", "helm and kubeconform", charts, 60, slipway("lint input"), script(buildsFile)},
	} {
		if !strings.Contains(row.name, *only) {
			continue
		}
		count := scaled(row.count)
		if err := errors.Join(os.RemoveAll(input), row.write(count)); err != nil {
			return err
		}
		if err := compare(row.name, count, row.ours, row.peerName, row.peer, clean); err != nil {
			return err
		}
	}
	return errors.Join(policing(), exploring())
}

// compare prints a row of the peers' table. Both commands must exit with the status.
func compare(name string, count int, ourCommand []string, peerName string, peerCommand []string, status int) error {
	costs, err := measure(job{".", ourCommand, status}, job{".", peerCommand, status})
	if err != nil {
		return err
	}
	ours, peer := costs[0], costs[1]
	fmt.Printf("| %s | %d | %v | %s, %v | %.1f |\n",
		name, count, ours.rounded(), peerName, peer.rounded(), peer.over(ours))
	return nil
}

func scaled(objects int) int {
	return max(1, int(float64(objects)**scale)/objectsPerApp) * objectsPerApp
}

// cost is a run's wall time, and its peak memory in bytes.
type cost struct {
	time time.Duration
	peak int64
}

func (c cost) rounded() time.Duration { return c.time.Round(time.Millisecond) }

// over is how many times as long a run took as another.
func (c cost) over(other cost) float64 { return c.time.Seconds() / other.time.Seconds() }

// prepare makes a folder anew, with a workload's input in it.
func prepare(folder string, write workload, objects int) error {
	return errors.Join(
		os.RemoveAll(folder),
		os.Mkdir(folder, 0o777),
		write(objects),
		os.Rename(input, filepath.Join(folder, input)),
	)
}

// job is a command, the folder that has its input, and the exit status that it must have.
type job struct {
	folder string
	args   []string
	status int
}

// measure returns each job's median run. The jobs take turns, so that a busy moment hits them alike.
func measure(jobs ...job) (medians []cost, err error) {
	costs := make([][]cost, len(jobs))
	for range max(1, *runs) {
		for i, j := range jobs {
			c, err := j.run()
			if err != nil {
				return nil, err
			}
			costs[i] = append(costs[i], c)
		}
	}
	for _, all := range costs {
		slices.SortFunc(all, func(a, b cost) int { return cmp.Compare(a.time, b.time) })
		medians = append(medians, all[len(all)/2])
	}
	return medians, nil
}

func (j job) run() (c cost, err error) {
	stdin, err := os.Open(filepath.Join(j.folder, input))
	if err != nil {
		return c, err
	}
	defer func() { err = errors.Join(err, stdin.Close()) }()
	command := exec.Command(j.args[0], j.args[1:]...)
	var complaints strings.Builder
	command.Dir = j.folder
	command.Stdin = stdin
	command.Stderr = &complaints
	start := time.Now()
	if failure := command.Run(); command.ProcessState.ExitCode() != j.status {
		wrongStatus := fmt.Errorf("%s did not exit with status %d: %.2000s", command, j.status, &complaints)
		return c, errors.Join(wrongStatus, failure)
	}
	c = cost{time.Since(start), command.ProcessState.SysUsage().(*syscall.Rusage).Maxrss}
	if runtime.GOOS != "darwin" {
		c.peak <<= 10
	}
	return c, nil
}
