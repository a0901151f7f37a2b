package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// enums maps a field to its allowed values. The key is DEFINITION.FIELD, without the prefix "io.k8s.".
type enums map[string][]string

// unmarkedEnums are common fields whose Go types lack the +enum mark, in some versions or in all.
var unmarkedEnums = enums{
	"api.apps.v1.StatefulSetPersistentVolumeClaimRetentionPolicy.whenDeleted": {"Delete", "Retain"},
	"api.apps.v1.StatefulSetPersistentVolumeClaimRetentionPolicy.whenScaled":  {"Delete", "Retain"},

	"api.autoscaling.v2.HPAScalingPolicy.type":        {"Percent", "Pods"},
	"api.autoscaling.v2.HPAScalingRules.selectPolicy": {"Disabled", "Max", "Min"},
	"api.autoscaling.v2.MetricSpec.type":              {"ContainerResource", "External", "Object", "Pods", "Resource"},
	"api.autoscaling.v2.MetricTarget.type":            {"AverageValue", "Utilization", "Value"},

	"api.core.v1.Container.restartPolicy":                {"Always", "Never", "OnFailure"},
	"api.core.v1.ContainerResizePolicy.resourceName":     {"cpu", "memory"},
	"api.core.v1.ContainerResizePolicy.restartPolicy":    {"NotRequired", "RestartContainer"},
	"api.core.v1.EmptyDirVolumeSource.medium":            {"HugePages", "Memory"},
	"api.core.v1.LimitRangeItem.type":                    {"Container", "PersistentVolumeClaim", "Pod"},
	"api.core.v1.PodOS.name":                             {"linux", "windows"},
	"api.core.v1.PodSecurityContext.seLinuxChangePolicy": {"MountOption", "Recursive"},
	"api.core.v1.VolumeMount.recursiveReadOnly":          {"Disabled", "Enabled", "IfPossible"},
	"api.core.v1.Secret.type": {
		"Opaque", "bootstrap.kubernetes.io/token", "kubernetes.io/basic-auth", "kubernetes.io/dockercfg",
		"kubernetes.io/dockerconfigjson", "kubernetes.io/service-account-token", "kubernetes.io/ssh-auth",
		"kubernetes.io/tls",
	},

	"api.rbac.v1.RoleRef.kind": {"ClusterRole", "Role"},
	"api.rbac.v1.Subject.kind": {"Group", "ServiceAccount", "User"},

	"api.storage.v1.CSIDriverSpec.fsGroupPolicy":        {"File", "None", "ReadWriteOnceWithFSType"},
	"api.storage.v1.CSIDriverSpec.volumeLifecycleModes": {"Ephemeral", "Persistent"},

	"apiextensions-apiserver.pkg.apis.apiextensions.v1.CustomResourceConversion.strategy":  {"None", "Webhook"},
	"apiextensions-apiserver.pkg.apis.apiextensions.v1.CustomResourceDefinitionSpec.scope": {"Cluster", "Namespaced"},
	"apiextensions-apiserver.pkg.apis.apiextensions.v1.JSONSchemaProps.type": {
		"array", "boolean", "integer", "number", "object", "string",
	},

	"apimachinery.pkg.apis.meta.v1.LabelSelectorRequirement.operator": {"DoesNotExist", "Exists", "In", "NotIn"},
}

var (
	schemaFunction = regexp.MustCompile(`^func schema_(?:k8sio_)?(\w+)\(`)
	propertyStart  = regexp.MustCompile(`^\t{5}"(\w+)": \{`)
	enumLine       = regexp.MustCompile(`^\t+Enum: +\[\](?:interface\{\}|any)\{(.*)\}`)
	goString       = regexp.MustCompile(`"[^"]*"`)
)

// enumsOf reads the generated Go source of the schemas, since the OpenAPI documents leave the values out.
func enumsOf(c checkout) enums {
	found := enums{}
	var definition, field string
	for line := range strings.Lines(string(must(os.ReadFile(filepath.Join(c.dir, generatedSchemas))))) {
		if match := schemaFunction.FindStringSubmatch(line); match != nil {
			definition = strings.ReplaceAll(match[1], "_", ".")
		} else if match := propertyStart.FindStringSubmatch(line); match != nil {
			field = match[1]
		} else if match := enumLine.FindStringSubmatch(line); match != nil {
			var values []string
			for _, quoted := range goString.FindAllString(match[1], -1) {
				values = append(values, must(strconv.Unquote(quoted)))
			}
			found[definition+"."+field] = slices.DeleteFunc(values, func(value string) bool { return value == "" })
		}
	}
	return found
}

const generatedSchemas = "pkg/generated/openapi/zz_generated.openapi.go"

// enumOf returns a field's values from the first table that has them.
func enumOf(definition, field string, tables ...enums) []string {
	for _, table := range tables {
		if values := table[strings.TrimPrefix(definition, "io.k8s.")+"."+field]; values != nil {
			return values
		}
	}
	return nil
}
