package stage

// Door lets a public type, such as lint.Linter, hold its stage without exporting an internal type.
// The public type embeds it under an unexported alias, and Open gives the stage to package fn.
type Door[Stage any] struct{ stage Stage }

// NewDoor puts a stage behind a door.
func NewDoor[Stage any](stage Stage) Door[Stage] { return Door[Stage]{stage} }

func (d Door[Stage]) open() Stage { return d.stage }

// Open gives the stage of a type that embeds a Door.
func Open[Stage any](owner interface{ open() Stage }) Stage { return owner.open() }
