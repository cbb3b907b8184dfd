package synthesis

// The synthesizer's formats, for the tests that play its part.
type (
	Answer   = reply
	Bullet   = bullet
	Citation = citation
	Dossier  = requestContext
)
