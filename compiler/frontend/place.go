package frontend

// ErrorAt makes an error that points at a place that an image names, and shows its line.
func (u *Unit) ErrorAt(position Position, message string) *Error {
	found := u.parsed
	if u.origins != nil {
		found = nil
		for _, origin := range u.origins.origins {
			if origin.source != nil && origin.source.name == position.File {
				found = origin.source
				break
			}
		}
	}
	if found == nil || position.Line == 0 {
		return &Error{Position: Position{File: position.File}, Message: message}
	}
	return found.errorAt(found.offset(position.Line-1, position.Column-1), message)
}
