package karmada

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/api/resource"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// model is one grade of a Cluster's resourceModels.
type model struct {
	Grade  uint         `json:"grade"`
	Ranges []modelRange `json:"ranges"`
	// index is the model's index in the manifest, before sorting.
	index int
}

type modelRange struct {
	Name string            `json:"name"`
	Min  resource.Quantity `json:"min"`
	Max  resource.Quantity `json:"max"`
}

// validateModels reports only the first fault, as the server does.
func validateModels(models []model, path *field.Path) field.ErrorList {
	standardize(models)
	refuse := func(at *field.Path, format string, args ...any) field.ErrorList {
		return field.ErrorList{field.Invalid(at, field.OmitValueType{}, fmt.Sprintf(format, args...))}
	}
	for i, current := range models {
		ranges := path.Index(current.index).Child("ranges")
		below := models[max(0, i-1)]
		if i > 0 && current.Grade == below.Grade {
			return refuse(path, "grade %d is given twice", current.Grade)
		}
		if !slices.EqualFunc(current.Ranges, below.Ranges, func(a, b modelRange) bool { return a.Name == b.Name }) {
			return refuse(ranges, "must name the same resources as grade %d, in the same order", below.Grade)
		}
		for j, r := range current.Ranges {
			if r.Max.Cmp(r.Min) <= 0 {
				return refuse(ranges.Index(j), "max must be above min")
			}
			// The server compares the internal form of quantities, so 2 is not 2000m.
			if i == 0 || r.Min == below.Ranges[j].Max {
				continue
			}
			at := ranges.Index(j).Child("min")
			// A quantity such as 2.5Gi is stored behind a pointer, and so equals no other.
			if r.Min != r.Min.DeepCopy() {
				const message = "never equals the max of grade %d as Karmada compares them; " +
					"write both as a whole number of a smaller unit"
				return refuse(at, message, below.Grade)
			}
			return refuse(at, "must be the max of grade %d, written the same way", below.Grade)
		}
	}
	return nil
}

// standardize sorts the models and opens their outer bounds, as the server does before it validates.
func standardize(models []model) {
	for i := range models {
		models[i].index = i
	}
	slices.SortStableFunc(models, func(a, b model) int { return cmp.Compare(a.Grade, b.Grade) })
	for i, m := range models {
		for j := range m.Ranges {
			if i == 0 {
				m.Ranges[j].Min.Set(0)
			}
			if i == len(models)-1 {
				m.Ranges[j].Max.Set(math.MaxInt64)
			}
		}
	}
}
