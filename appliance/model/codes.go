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
	CodeDataChanged  = "data_changed"
	CodeNoChange     = "no_change"
	CodeNotNewest    = "not_newest"

	CodeRunNotFound   = "run_not_found"
	CodeRunDeadline   = "run_deadline"
	CodeCancelled     = "cancelled"
	CodeInterrupted   = "interrupted"
	CodeSetAside      = "set_aside"
	CodeUnusedPattern = "unused_pattern"

	CodeStageNotFound = "stage_not_found"
	CodeStageState    = "wrong_stage_state"
	CodeTooManyStages = "too_many_stages"
	CodeDraftNotFound = "draft_not_found"

	CodeHostNotAllowed = "host_not_allowed"
	CodeTunnelGone     = "tunnel_gone"
	CodeAppDown        = "app_down"
	CodeSecretNeeded   = "secret_needed"

	CodeAnnotationNotFound = "annotation_not_found"
	CodeBadAnnotation      = "bad_annotation"

	CodeBadBaseline = "bad_baseline"
	CodeNoBaseline  = "baseline_not_found"
	CodeNotMeasured = "not_measured"
	CodeRunNotEnded = "run_not_ended"
	CodeBadFinding  = "bad_finding"
	CodeNoEvidence  = "no_such_evidence"

	CodeExperimentNotFound = "experiment_not_found"
	CodeUnstableCard       = "unstable_card"
	CodeCardPasses         = "card_passes"
	CodeBadOpenAPI         = "bad_openapi"

	CodeLinkDead      = "link_dead"
	CodeLinkNotFound  = "link_not_found"
	CodeTooManyTries  = "too_many_tries"
	CodeNoServer      = "no_server"
	CodeForeignOrigin = "foreign_origin"

	CodeForbidden      = "forbidden"
	CodeRateLimited    = "rate_limited"
	CodeTokenExists    = "token_exists"
	CodeTokenNotFound  = "token_not_found"
	CodeAgentForbidden = "agent_forbidden"
)
