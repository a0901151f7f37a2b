package openapi_test

import (
	"fmt"
	"log"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/slipway-krm/slipway/openapi"
)

func ExampleKind_OpenAPI() {
	catalog, err := openapi.NewCatalog("1.34")
	if err != nil {
		log.Fatal(err)
	}
	service, err := catalog.Lookup(schema.FromAPIVersionAndKind("v1", "Service")).OpenAPI()
	if err != nil {
		log.Fatal(err)
	}
	ports := service.Properties["spec"].Properties["ports"]
	keys, _ := ports.Extensions.GetStringSlice("x-kubernetes-list-map-keys")
	fmt.Println("a port is identified by", keys)

	port := ports.Items.Schema
	fmt.Println("it requires", port.Required)
	fmt.Println("its protocol defaults to", port.Properties["protocol"].Default)
	// Output:
	// a port is identified by [port protocol]
	// it requires [port]
	// its protocol defaults to TCP
}

func ExampleCatalog_RESTMapper() {
	catalog, err := openapi.NewCatalog("1.34")
	if err != nil {
		log.Fatal(err)
	}
	mapper := catalog.RESTMapper()

	mapping, err := mapper.RESTMapping(schema.GroupKind{Group: "networking.k8s.io", Kind: "Ingress"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(mapping.Resource.Version, mapping.Resource.Resource, mapping.Scope.Name())

	kind, err := mapper.KindFor(schema.GroupVersionResource{Resource: "horizontalpodautoscalers"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(kind)
	// Output:
	// v1 ingresses namespace
	// autoscaling/v2, Kind=HorizontalPodAutoscaler
}
