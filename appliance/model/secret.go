package model

import "time"

// CredentialRequest stores a credential.
type CredentialRequest struct {
	Value string `json:"value"`
	// ExpiresIn is a duration such as 12h or 30d. The default is 7d.
	ExpiresIn string `json:"expires_in,omitempty"`
}

// SecretStatus is all that is ever told about a credential or a profile.
type SecretStatus struct {
	Name      string    `json:"name"`
	UpdatedAt time.Time `json:"updated_at"`
	ExpiresAt time.Time `json:"expires_at"`
}

// SecretList holds the credentials or profiles that have not expired, by name.
type SecretList struct {
	Items []SecretStatus `json:"items"`
}
