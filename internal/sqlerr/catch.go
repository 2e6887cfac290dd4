package sqlerr

// Catch, when deferred, returns an *Error that was raised with panic. A recursive translation, where
// any step may refuse the input and none can recover, unwinds this way to its package's entry
// point. Other panics pass through.
func Catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *Error:
		*err = cause
	default:
		panic(cause)
	}
}
