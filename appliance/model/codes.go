package model

// The codes of a [Problem], and of a run that ended with an error.
const (
	CodeBadRequest   = "bad_request"
	CodeUnauthorized = "unauthorized"
	CodeNotFound     = "not_found"
	CodeTooLarge     = "too_large"
	CodeInternal     = "internal"
	CodeNotReady     = "not_ready"
	CodeShuttingDown = "shutting_down"
	CodeStoreDown    = "store_unavailable"
	CodeQueueDown    = "queue_unavailable"
	CodeQueueFull    = "queue_full"

	CodeBadCard      = "bad_card"
	CodeCardNotFound = "card_not_found"
	CodeAmbiguousID  = "ambiguous_id"
	CodeBadScenario  = "bad_scenario"
	CodeBadStep      = "bad_step"
	CodeBadImport    = "bad_import"
	CodeBadOptions   = "bad_options"
	CodeNoChange     = "no_change"

	CodeRunNotFound   = "run_not_found"
	CodeRunDeadline   = "run_deadline"
	CodeCancelled     = "cancelled"
	CodeInterrupted   = "interrupted"
	CodeUnusedPattern = "unused_pattern"

	CodeStageNotFound = "stage_not_found"
	CodeStageState    = "wrong_stage_state"
	CodeTooManyStages = "too_many_stages"
	CodeDraftNotFound = "draft_not_found"

	CodeHostNotAllowed = "host_not_allowed"
	CodeTunnelGone     = "tunnel_gone"
	CodeAppDown        = "app_down"
	CodeSecretNeeded   = "secret_needed"
)
