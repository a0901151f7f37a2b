package apiserver

import (
	"fmt"
	"sync"
	_ "time/tzdata" // for CronJob time zones, where the system has no zone files

	"github.com/go-logr/logr"
	apiextensionsinstall "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/install"
	"k8s.io/apimachinery/pkg/util/version"
	"k8s.io/apiserver/pkg/util/compatibility"
	"k8s.io/apiserver/pkg/util/feature"
	basecompatibility "k8s.io/component-base/compatibility"
	"k8s.io/klog/v2"
	aggregatorinstall "k8s.io/kube-aggregator/pkg/apis/apiregistration/install"
	"k8s.io/kubernetes/pkg/api/legacyscheme"
	"k8s.io/kubernetes/pkg/capabilities"

	"github.com/slipway-krm/slipway/schemas"
)

var (
	setUp = sync.OnceFunc(func() {
		klog.SetLogger(logr.Discard())
		capabilities.Initialize(capabilities.Capabilities{AllowPrivileged: true})
		apiextensionsinstall.Install(legacyscheme.Scheme)
		aggregatorinstall.Install(legacyscheme.Scheme)
	})
	emulating sync.Mutex
)

// Emulate gives the feature gates and the CEL libraries the defaults of a Kubernetes version
// until done is called. Both are process-wide, so runs take turns.
func Emulate(kubernetes schemas.Version) (done func(), err error) {
	setUp()
	emulating.Lock()
	emulated := version.MajorMinor(1, uint(kubernetes))
	if err := feature.DefaultMutableFeatureGate.SetEmulationVersion(emulated); err != nil {
		emulating.Unlock()
		return nil, fmt.Errorf("cannot emulate Kubernetes %s: %w", kubernetes, err)
	}
	components := compatibility.DefaultComponentGlobalsRegistry
	effective := components.EffectiveVersionFor(basecompatibility.DefaultKubeComponent)
	effective.(basecompatibility.MutableEffectiveVersion).SetMinCompatibilityVersion(emulated.SubtractMinor(1))
	return emulating.Unlock, nil
}
