openapi: 3.0.3
info:
  title: reprobox
  version: "1"
  description: Capture a web bug as a card, and replay it pixel for pixel. A card's id may be cut to its first characters. An operation's x-role is the least role that its token needs.
  license: {name: Apache-2.0}
security: [{token: []}]
paths:
  # System
  /healthz:
    get:
      operationId: getHealth
      tags: [system]
      summary: Tell that the process is up
      security: []
      responses:
        "200": {description: Up, content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /readyz:
    get:
      operationId: getReadiness
      tags: [system]
      summary: Tell that the store, the queue and the browser work
      security: []
      responses:
        "200": {description: Ready, content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /openapi.json:
    get:
      operationId: getSpec
      tags: [system]
      summary: Get this document
      security: []
      responses:
        "200": {description: The document, content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/diagnosis:
    get:
      operationId: diagnose
      x-role: read
      tags: [system]
      summary: Check the browser, fonts, sandbox, store, queue and allowed hosts
      responses:
        "200": {description: The findings, content: {application/json: {schema: {$ref: "#/components/schemas/Diagnosis"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/tunnel:
    get:
      operationId: openTunnel
      x-role: run
      tags: [system]
      summary: Lend the caller's loopback and app folder
      description: Captures, runs and stages name the tunnel by its id. It lasts as long as the socket.
      responses:
        "101": {description: A WebSocket that carries the tunnel}
        default: {$ref: "#/components/responses/Problem"}

  # Operations
  /metrics:
    get:
      operationId: getMetrics
      x-role: read
      tags: [operations]
      summary: Get this node's Prometheus metrics
      responses:
        "200": {description: The metrics, content: {text/plain: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/tokens:
    post:
      operationId: createToken
      x-role: admin
      tags: [operations]
      summary: Make a named token
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/TokenRequest"}}}}
      responses:
        "201": {description: The token with its secret, content: {application/json: {schema: {$ref: "#/components/schemas/Token"}}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listTokens
      x-role: admin
      tags: [operations]
      summary: List the named tokens
      responses:
        "200": {description: All of them without their secrets, content: {application/json: {schema: {$ref: "#/components/schemas/TokenList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/tokens/{name}:
    parameters: [{$ref: "#/components/parameters/name"}]
    delete:
      operationId: revokeToken
      x-role: admin
      tags: [operations]
      summary: End a named token at once
      responses:
        "204": {description: Revoked}
        default: {$ref: "#/components/responses/Problem"}
  /v1/gc:
    post:
      operationId: collectGarbage
      x-role: admin
      tags: [operations]
      summary: Remove old runs and dead links and the blobs that nothing needs
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/GCRequest"}}}}
      responses:
        "200": {description: What was removed, content: {application/json: {schema: {$ref: "#/components/schemas/GCReport"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/check:
    post:
      operationId: checkStore
      x-role: admin
      tags: [operations]
      summary: Verify every hash in the store
      responses:
        "200": {description: What was read and found, content: {application/json: {schema: {$ref: "#/components/schemas/StoreCheck"}}}}
        default: {$ref: "#/components/responses/Problem"}

  # Cards
  /v1/cards:
    post:
      operationId: uploadCard
      x-role: run
      tags: [cards]
      summary: Store a card file as it is
      requestBody:
        required: true
        content: {application/octet-stream: {schema: {type: string, format: binary}}}
      responses:
        "201": {description: Stored, content: {application/json: {schema: {$ref: "#/components/schemas/Created"}}}}
        "200": {description: Was there already, content: {application/json: {schema: {$ref: "#/components/schemas/Created"}}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listCards
      x-role: read
      tags: [cards]
      summary: List cards, newest first
      parameters:
        - {name: q, in: query, schema: {type: string}, description: "Words that the name or URL must hold"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/cursor"}
      responses:
        "200": {description: One page, content: {application/json: {schema: {$ref: "#/components/schemas/CardList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cards/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: inspectCard
      x-role: read
      tags: [cards]
      summary: Tell what a card holds and how well it can replay
      responses:
        "200": {description: The card, content: {application/json: {schema: {$ref: "#/components/schemas/Inspection"}}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteCard
      x-role: admin
      tags: [cards]
      summary: Delete a card with its runs and links and annotations
      parameters:
        - {name: all_revisions, in: query, schema: {type: boolean}, description: Delete every revision of the card}
      responses:
        "200": {description: What was deleted, content: {application/json: {schema: {$ref: "#/components/schemas/Deleted"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cards/{id}/file:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getCardFile
      x-role: read
      tags: [cards]
      summary: Download a card's file
      responses:
        "200": {description: The bytes that were stored, content: {application/zip: {schema: {type: string, format: binary}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cards/{id}/exchanges:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: listExchanges
      x-role: read
      tags: [cards]
      summary: List a card's exchanges
      responses:
        "200": {description: All of them, content: {application/json: {schema: {$ref: "#/components/schemas/ExchangeList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cards/{id}/blobs/{sha256}:
    parameters: [{$ref: "#/components/parameters/id"}, {$ref: "#/components/parameters/sha256"}]
    get:
      operationId: getCardBlob
      x-role: read
      tags: [cards]
      summary: Download a body, file or picture from a card
      responses:
        "200": {description: The content, content: {image/png: {schema: {type: string, format: binary}}, application/octet-stream: {schema: {type: string, format: binary}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cards/{id}/har:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: exportHar
      x-role: read
      tags: [cards]
      summary: Export a card as HAR
      responses:
        "200": {description: A HAR 1.2 file, content: {application/json: {schema: {type: object}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cards/{id}/revisions:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: listRevisions
      x-role: read
      tags: [cards]
      summary: List the cards of a card's lineage, newest first
      responses:
        "200": {description: All of them, content: {application/json: {schema: {$ref: "#/components/schemas/CardList"}}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: reviseCard
      x-role: run
      tags: [cards]
      summary: Make a revision with another journey, description or remaps
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/RevisionRequest"}}}
      responses:
        "201": {description: The new card, content: {application/json: {schema: {$ref: "#/components/schemas/CardSummary"}}}}
        default: {$ref: "#/components/responses/Problem"}

  # Captures, imports and drafts
  /v1/captures:
    post:
      operationId: capture
      x-role: run
      tags: [captures]
      summary: Capture a scenario, unattended
      description: Answers when the journey has ended. A step that stopped is told in the run of the draft.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CaptureRequest"}}}
      responses:
        "201": {description: The draft to review and save, content: {application/json: {schema: {$ref: "#/components/schemas/Draft"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/imports:
    post:
      operationId: importHar
      x-role: run
      tags: [captures]
      summary: Make a draft from a HAR file
      requestBody:
        required: true
        content:
          multipart/form-data:
            schema:
              type: object
              required: [har]
              properties:
                har: {type: string, format: binary, description: "A HAR file, or a zip of one with its side files"}
                journey: {type: string, format: binary, description: A scenario or a Chrome DevTools Recorder flow}
                storage: {type: string, format: binary, description: A Playwright storage state or a cookie export}
                options: {$ref: "#/components/schemas/ImportOptions"}
      responses:
        "201": {description: The draft to review and save, content: {application/json: {schema: {$ref: "#/components/schemas/Draft"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/recordings:
    get:
      operationId: getRecorder
      x-role: record
      tags: [captures]
      summary: Tell the Chrome extension what its token is
      responses:
        "200": {description: Its name and role, content: {application/json: {schema: {$ref: "#/components/schemas/Recorder"}}}}
        default: {$ref: "#/components/responses/Problem"}
    post:
      operationId: createRecording
      x-role: record
      tags: [captures]
      summary: Make a draft from the Chrome extension's log of a tab
      requestBody:
        required: true
        content:
          application/gzip:
            schema: {type: string, format: binary}
      responses:
        "201": {description: The draft to review and save, content: {application/json: {schema: {$ref: "#/components/schemas/RecordingDraft"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/recordings/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    delete:
      operationId: discardRecording
      x-role: record
      tags: [captures]
      summary: Discard a draft of the caller's own recording
      responses:
        "204": {description: Discarded}
        default: {$ref: "#/components/responses/Problem"}
  /v1/recordings/{id}/save:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: saveRecording
      x-role: record
      tags: [captures]
      summary: Save a draft of the caller's own recording, and make a link to it
      responses:
        "201": {description: The card and its link, content: {application/json: {schema: {$ref: "#/components/schemas/SavedRecording"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/drafts:
    get:
      operationId: listDrafts
      x-role: read
      tags: [captures]
      summary: List the drafts that wait to be saved
      responses:
        "200": {description: All of them, content: {application/json: {schema: {$ref: "#/components/schemas/DraftList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/drafts/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getDraft
      x-role: read
      tags: [captures]
      summary: Get a draft with its review
      responses:
        "200": {description: The draft, content: {application/json: {schema: {$ref: "#/components/schemas/Draft"}}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: discardDraft
      x-role: run
      tags: [captures]
      summary: Discard a draft
      responses:
        "204": {description: Discarded}
        default: {$ref: "#/components/responses/Problem"}
  /v1/drafts/{id}/save:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: saveDraft
      x-role: run
      tags: [captures]
      summary: Save a draft as a card
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/SaveRequest"}}}
      responses:
        "201": {description: The card, content: {application/json: {schema: {$ref: "#/components/schemas/CardSummary"}}}}
        default: {$ref: "#/components/responses/Problem"}

  # Runs and verifications
  /v1/runs:
    post:
      operationId: startRun
      x-role: run
      tags: [runs]
      summary: Queue a run
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/RunRequest"}}}
      responses:
        "202": {description: Queued, content: {application/json: {schema: {$ref: "#/components/schemas/Created"}}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listRuns
      x-role: read
      tags: [runs]
      summary: List runs, newest first
      parameters:
        - {name: card, in: query, schema: {type: string}, description: "Only the runs of this card"}
        - {$ref: "#/components/parameters/limit"}
        - {$ref: "#/components/parameters/cursor"}
      responses:
        "200": {description: One page, content: {application/json: {schema: {$ref: "#/components/schemas/RunList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/runs/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getRun
      x-role: read
      tags: [runs]
      summary: Get a run
      parameters:
        - {$ref: "#/components/parameters/wait"}
      responses:
        "200": {description: The run once it has ended or the wait is over, content: {application/json: {schema: {$ref: "#/components/schemas/evidence.Run"}}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteRun
      x-role: admin
      tags: [runs]
      summary: Delete a run with its findings and the links that show it
      responses:
        "204": {description: Deleted}
        default: {$ref: "#/components/responses/Problem"}
  /v1/runs/{id}/cancel:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: cancelRun
      x-role: run
      tags: [runs]
      summary: End a run that is queued or running
      responses:
        "204": {description: It has ended or is about to}
        default: {$ref: "#/components/responses/Problem"}
  /v1/blobs/{sha256}:
    parameters: [{$ref: "#/components/parameters/sha256"}]
    get:
      operationId: getBlob
      x-role: read
      tags: [runs]
      summary: Download a frame, snapshot or download that a run names
      responses:
        "200": {description: The content, content: {image/png: {schema: {type: string, format: binary}}, application/octet-stream: {schema: {type: string, format: binary}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/verifications:
    post:
      operationId: startVerification
      x-role: run
      tags: [runs]
      summary: Queue a run on the captured code and one on an app
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/VerifyRequest"}}}
      responses:
        "202": {description: Queued, content: {application/json: {schema: {$ref: "#/components/schemas/Created"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/verifications/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getVerification
      x-role: read
      tags: [runs]
      summary: Get a verification with its verdict
      parameters:
        - {$ref: "#/components/parameters/wait"}
      responses:
        "200": {description: The verification once it has ended or the wait is over, content: {application/json: {schema: {$ref: "#/components/schemas/Verification"}}}}
        default: {$ref: "#/components/responses/Problem"}

  # Comparisons, baselines and findings
  /v1/comparisons:
    post:
      operationId: compareRuns
      x-role: read
      tags: [comparisons]
      summary: Tell how two runs differ
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CompareRequest"}}}
      responses:
        "200": {description: The comparison; its diff images are blobs, content: {application/json: {schema: {$ref: "#/components/schemas/evidence.Comparison"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/baselines:
    post:
      operationId: promoteBaseline
      x-role: run
      tags: [comparisons]
      summary: Make a run's frames the baseline of its card's lineage
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/PromoteRequest"}}}
      responses:
        "200": {description: The baseline, content: {application/json: {schema: {$ref: "#/components/schemas/evidence.Baseline"}}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listBaselines
      x-role: read
      tags: [comparisons]
      summary: List the stored baselines
      responses:
        "200": {description: All of them, content: {application/json: {schema: {$ref: "#/components/schemas/BaselineList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cards/{id}/baseline:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getBaseline
      x-role: read
      tags: [comparisons]
      summary: Get the baseline of a card's lineage
      responses:
        "200": {description: The baseline, content: {application/json: {schema: {$ref: "#/components/schemas/evidence.Baseline"}}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: removeBaseline
      x-role: run
      tags: [comparisons]
      summary: Delete the baseline of a card's lineage
      responses:
        "204": {description: Deleted}
        default: {$ref: "#/components/responses/Problem"}
  /v1/runs/{id}/measurements:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getRunMeasurements
      x-role: read
      tags: [comparisons]
      summary: Get what was measured at the end of a run
      responses:
        "200": {description: The facts, content: {application/json: {schema: {$ref: "#/components/schemas/MeasurementList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/runs/{id}/findings:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: addFinding
      x-role: run
      tags: [comparisons]
      summary: Store a finding whose evidence exists in the run
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/FindingRequest"}}}
      responses:
        "201": {description: The finding, content: {application/json: {schema: {$ref: "#/components/schemas/Finding"}}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listFindings
      x-role: read
      tags: [comparisons]
      summary: List a run's findings
      responses:
        "200": {description: All of them, content: {application/json: {schema: {$ref: "#/components/schemas/FindingList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/runs/{id}/findings/{finding}:
    parameters: [{$ref: "#/components/parameters/id"}, {name: finding, in: path, required: true, schema: {type: string}}]
    delete:
      operationId: removeFinding
      x-role: run
      tags: [comparisons]
      summary: Delete a finding
      responses:
        "204": {description: Deleted}
        default: {$ref: "#/components/responses/Problem"}

  # Proxies for a browser of the caller's own
  /v1/proxies:
    post:
      operationId: openProxy
      x-role: run
      tags: [proxies]
      summary: Open a sealed proxy that answers from a card in real time
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ProxyRequest"}}}
      responses:
        "201": {description: The proxy, content: {application/json: {schema: {$ref: "#/components/schemas/Proxy"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/proxies/{id}/socket:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: connectProxy
      x-role: run
      tags: [proxies]
      summary: Carry a browser's connections to a proxy
      responses:
        "101": {description: "A WebSocket with a yamux stream for each connection; the proxy ends with it"}
        default: {$ref: "#/components/responses/Problem"}
  /v1/proxies/{id}/traffic:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getProxyTraffic
      x-role: read
      tags: [proxies]
      summary: Tell what a proxy has been asked, and what missed
      responses:
        "200": {description: So far, content: {application/json: {schema: {$ref: "#/components/schemas/ProxyTraffic"}}}}
        default: {$ref: "#/components/responses/Problem"}

  # Stages
  /v1/stages:
    post:
      operationId: openStage
      x-role: run
      tags: [stages]
      summary: Open a live browser for a capture or on a card
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/StageRequest"}}}
      responses:
        "201": {description: The stage, content: {application/json: {schema: {$ref: "#/components/schemas/Stage"}}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listStages
      x-role: read
      tags: [stages]
      summary: List the open stages
      responses:
        "200": {description: All of them, content: {application/json: {schema: {$ref: "#/components/schemas/StageList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/stages/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getStage
      x-role: read
      tags: [stages]
      summary: Get a stage
      responses:
        "200": {description: The stage, content: {application/json: {schema: {$ref: "#/components/schemas/Stage"}}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: closeStage
      x-role: run
      tags: [stages]
      summary: Close a stage and discard its unsaved capture
      responses:
        "204": {description: Closed}
        default: {$ref: "#/components/responses/Problem"}
  /v1/stages/{id}/play:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: playStage
      x-role: run
      tags: [stages]
      summary: Play more of the journey
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/PlayRequest"}}}
      responses:
        "200": {description: The stage, content: {application/json: {schema: {$ref: "#/components/schemas/Stage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/stages/{id}/resume:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: resumeStage
      x-role: run
      tags: [stages]
      summary: Pass the manual step and play on
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/PlayRequest"}}}
      responses:
        "200": {description: The stage, content: {application/json: {schema: {$ref: "#/components/schemas/Stage"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/stages/{id}/observe:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: observeStage
      x-role: run
      tags: [stages]
      summary: Get the accessibility outline, with element ids
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/OutlineOptions"}}}
      responses:
        "200": {description: The page, content: {application/json: {schema: {$ref: "#/components/schemas/Observation"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/stages/{id}/act:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: actOnStage
      x-role: run
      tags: [stages]
      summary: Run 1 to 12 steps
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ActRequest"}}}
      responses:
        "200": {description: What was done, content: {application/json: {schema: {$ref: "#/components/schemas/Acted"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/stages/{id}/frame:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getStageFrame
      x-role: read
      tags: [stages]
      summary: Take a picture of the page
      parameters:
        - {name: full_page, in: query, schema: {type: boolean}, description: "The whole page in place of the viewport"}
      responses:
        "200": {description: The picture, content: {image/png: {schema: {type: string, format: binary}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/stages/{id}/evidence:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getStageEvidence
      x-role: read
      tags: [stages]
      summary: Get the steps, checks, requests and console so far
      responses:
        "200": {description: The evidence, content: {application/json: {schema: {$ref: "#/components/schemas/evidence.Run"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/stages/{id}/measurements:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: measureStage
      x-role: read
      tags: [stages]
      summary: Measure the page
      responses:
        "200": {description: The facts, content: {application/json: {schema: {$ref: "#/components/schemas/MeasurementList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/stages/{id}/stop:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: stopCapture
      x-role: run
      tags: [stages]
      summary: End a capture and close its stage
      responses:
        "201": {description: The draft to review and save; it has the stage's id, content: {application/json: {schema: {$ref: "#/components/schemas/Draft"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/stages/{id}/pass:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: issuePass
      x-role: run
      tags: [stages]
      summary: Get the address of a stage's live page, which needs no token
      responses:
        "201": {description: The pass, content: {application/json: {schema: {$ref: "#/components/schemas/Pass"}}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: getPass
      x-role: run
      tags: [stages]
      summary: Tell what has become of a stage that has a pass
      parameters:
        - {$ref: "#/components/parameters/wait"}
      responses:
        "200": {description: The pass once it is saved or closed or the wait is over, content: {application/json: {schema: {$ref: "#/components/schemas/Pass"}}}}
        default: {$ref: "#/components/responses/Problem"}

  # Agents
  /v1/settings/agents:
    get:
      operationId: getAgentSettings
      x-role: read
      tags: [agents]
      summary: Tell what agents may do
      responses:
        "200": {description: The settings, content: {application/json: {schema: {$ref: "#/components/schemas/AgentSettings"}}}}
        default: {$ref: "#/components/responses/Problem"}
    patch:
      operationId: changeAgentSettings
      x-role: admin
      tags: [agents]
      summary: Change what agents may do
      description: Closes the stages that agents may no longer have. A capture among them is kept as a draft.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/AgentSettingsChange"}}}
      responses:
        "200": {description: The settings, content: {application/json: {schema: {$ref: "#/components/schemas/AgentSettings"}}}}
        default: {$ref: "#/components/responses/Problem"}

  # Links
  /v1/cards/{id}/shares:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: createShare
      x-role: run
      tags: [links]
      summary: Make a link to this revision of a card
      description: With no token, the link answers with its page, and the link followed by /card with the card's file. Both answer 404 once it has ended.
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/ShareRequest"}}}}
      responses:
        "201": {description: The link, content: {application/json: {schema: {$ref: "#/components/schemas/Share"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/shares:
    get:
      operationId: listShares
      x-role: read
      tags: [links]
      summary: List the links that still work
      parameters:
        - {name: card, in: query, schema: {type: string}, description: "Only the links to this card's revisions"}
      responses:
        "200": {description: All of them, content: {application/json: {schema: {$ref: "#/components/schemas/ShareList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/shares/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    delete:
      operationId: revokeShare
      x-role: run
      tags: [links]
      summary: Revoke a link and close its stages
      responses:
        "204": {description: Revoked}
        default: {$ref: "#/components/responses/Problem"}
  /v1/sign-ins:
    post:
      operationId: createSignIn
      x-role: read
      tags: [links]
      summary: Make a link that signs one browser in with the caller's token
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/SignInRequest"}}}}
      responses:
        "201": {description: The link, content: {application/json: {schema: {$ref: "#/components/schemas/SignIn"}}}}
        default: {$ref: "#/components/responses/Problem"}

  # Annotations
  /v1/annotating:
    post:
      operationId: startAnnotating
      x-role: run
      tags: [annotations]
      summary: Make a link at which a person annotates a stage or a run or a card
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/AnnotatingRequest"}}}}
      responses:
        "201": {description: The link, content: {application/json: {schema: {$ref: "#/components/schemas/SignIn"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/annotations:
    post:
      operationId: createAnnotation
      x-role: run
      tags: [annotations]
      summary: Put a note on a stage's page or on a run's frame
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/AnnotationRequest"}}}}
      responses:
        "201": {description: The annotation, content: {application/json: {schema: {$ref: "#/components/schemas/Annotation"}}}}
        default: {$ref: "#/components/responses/Problem"}
    get:
      operationId: listAnnotations
      x-role: read
      tags: [annotations]
      summary: List annotations, newest first
      parameters:
        - {name: card, in: query, schema: {type: string}, description: "Only those on this card's revisions"}
        - {name: run, in: query, schema: {type: string}, description: "Only those on this run"}
        - {name: stage, in: query, schema: {type: string}, description: "Only those on this stage"}
        - {name: status, in: query, schema: {type: string}, description: "open or resolved"}
        - {name: wait, in: query, schema: {type: string}, description: "How long to wait while none fits, such as 30s; 5m at most"}
      responses:
        "200": {description: All that fit, content: {application/json: {schema: {$ref: "#/components/schemas/AnnotationList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/annotations/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getAnnotation
      x-role: read
      tags: [annotations]
      summary: Get an annotation
      responses:
        "200": {description: The annotation, content: {application/json: {schema: {$ref: "#/components/schemas/Annotation"}}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteAnnotation
      x-role: run
      tags: [annotations]
      summary: Delete an annotation
      responses:
        "204": {description: Deleted}
        default: {$ref: "#/components/responses/Problem"}
  /v1/annotations/{id}/resolve:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: resolveAnnotation
      x-role: run
      tags: [annotations]
      summary: Mark an annotation as dealt with
      requestBody: {content: {application/json: {schema: {$ref: "#/components/schemas/ResolveRequest"}}}}
      responses:
        "200": {description: The annotation, content: {application/json: {schema: {$ref: "#/components/schemas/Annotation"}}}}
        default: {$ref: "#/components/responses/Problem"}

  # Credentials and profiles
  /v1/credentials:
    get:
      operationId: listCredentials
      x-role: run
      tags: [secrets]
      summary: List the status of the credentials
      responses:
        "200": {description: All of them, content: {application/json: {schema: {$ref: "#/components/schemas/SecretList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/credentials/{name}:
    parameters: [{$ref: "#/components/parameters/name"}]
    put:
      operationId: setCredential
      x-role: run
      tags: [secrets]
      summary: Store a credential, encrypted
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/CredentialRequest"}}}
      responses:
        "200": {description: Its status, content: {application/json: {schema: {$ref: "#/components/schemas/SecretStatus"}}}}
        default: {$ref: "#/components/responses/Problem"}
    delete:
      operationId: deleteCredential
      x-role: run
      tags: [secrets]
      summary: Delete a credential
      responses:
        "204": {description: Deleted}
        default: {$ref: "#/components/responses/Problem"}
  /v1/profiles:
    get:
      operationId: listProfiles
      x-role: run
      tags: [secrets]
      summary: List the status of the browser profiles
      responses:
        "200": {description: All of them, content: {application/json: {schema: {$ref: "#/components/schemas/SecretList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/profiles/{name}:
    parameters: [{$ref: "#/components/parameters/name"}]
    delete:
      operationId: deleteProfile
      x-role: run
      tags: [secrets]
      summary: Delete a browser profile
      responses:
        "204": {description: Deleted}
        default: {$ref: "#/components/responses/Problem"}

  # Experiments
  /v1/experiments/harden:
    post:
      operationId: startHarden
      x-role: run
      tags: [experiments]
      summary: Replay a card with one answer changed at a time
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/HardenRequest"}}}
      responses:
        "202": {description: Started, content: {application/json: {schema: {$ref: "#/components/schemas/Created"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/experiments/shrink:
    post:
      operationId: startShrink
      x-role: run
      tags: [experiments]
      summary: Cut a failing card down
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/ShrinkRequest"}}}
      responses:
        "202": {description: Started, content: {application/json: {schema: {$ref: "#/components/schemas/Created"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/experiments:
    get:
      operationId: listExperiments
      x-role: read
      tags: [experiments]
      summary: List experiments, newest first
      parameters:
        - {name: card, in: query, schema: {type: string}, description: "Only the experiments on this card"}
      responses:
        "200": {description: Those of the last 30 days, content: {application/json: {schema: {$ref: "#/components/schemas/ExperimentList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/experiments/{id}:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: getExperiment
      x-role: read
      tags: [experiments]
      summary: Get an experiment with its progress or result
      parameters:
        - {$ref: "#/components/parameters/wait"}
      responses:
        "200": {description: The experiment once it has ended or the wait is over, content: {application/json: {schema: {$ref: "#/components/schemas/Experiment"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/experiments/{id}/cancel:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: cancelExperiment
      x-role: run
      tags: [experiments]
      summary: End an experiment and keep what it has found
      responses:
        "204": {description: It has ended or is about to}
        default: {$ref: "#/components/responses/Problem"}
  /v1/experiments/{id}/findings/{number}/card:
    parameters: [{$ref: "#/components/parameters/id"}, {name: number, in: path, required: true, schema: {type: integer}}]
    post:
      operationId: saveHardenFinding
      x-role: run
      tags: [experiments]
      summary: Save a finding as a card that reproduces it
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/SaveFindingRequest"}}}
      responses:
        "201": {description: The new card, content: {application/json: {schema: {$ref: "#/components/schemas/SavedFinding"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/affected:
    post:
      operationId: findAffected
      x-role: run
      tags: [experiments]
      summary: Tell which cards a change to some files may affect
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/AffectedRequest"}}}
      responses:
        "200": {description: An answer for each card, content: {application/json: {schema: {$ref: "#/components/schemas/AffectedList"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/runs/{id}/blame:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: blameRun
      x-role: read
      tags: [experiments]
      summary: Tell whether a failure is a regression
      parameters:
        - {name: base, in: query, schema: {type: string}, description: "A run on the base; default: the newest comparable one on the captured code"}
      responses:
        "200": {description: What the run says about the change, content: {application/json: {schema: {$ref: "#/components/schemas/Blame"}}}}
        default: {$ref: "#/components/responses/Problem"}

  # Journeys
  /v1/journeys:
    get:
      operationId: drawJourney
      x-role: read
      tags: [journeys]
      summary: Draw the journeys of cards as one state machine
      parameters:
        - {name: card, in: query, required: true, schema: {type: array, items: {type: string}}, description: "Once for each card"}
        - {name: run, in: query, schema: {type: string}, description: "A run of the one card, which tells how its steps went"}
        - {name: format, in: query, schema: {type: string}, description: "text, mermaid, svg, png or json (the default)"}
      responses:
        "200": {description: The diagram, content: {application/json: {schema: {type: object}}, text/plain: {schema: {type: string}}, image/svg+xml: {schema: {type: string}}, image/png: {schema: {type: string, format: binary}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cards/{id}/validate:
    parameters: [{$ref: "#/components/parameters/id"}]
    post:
      operationId: validateJourney
      x-role: read
      tags: [journeys]
      summary: List a journey's problems
      requestBody:
        content: {application/json: {schema: {$ref: "#/components/schemas/ValidateRequest"}}}
      responses:
        "200": {description: The problems, content: {application/json: {schema: {$ref: "#/components/schemas/Validation"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/questions:
    post:
      operationId: askReplay
      x-role: run
      tags: [runs]
      summary: Replay a card with a probe and tell what it saw
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Question"}}}
      responses:
        "200": {description: The reply, content: {application/json: {schema: {$ref: "#/components/schemas/Reply"}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cards/{id}/report:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: exportReport
      x-role: read
      tags: [journeys]
      summary: Export a card as a Markdown bug report
      parameters:
        - {name: run, in: query, schema: {type: string}, description: "A run of the card, which tells what was observed"}
        - {name: reference, in: query, schema: {type: string}, description: "The file or link by which the reader gets the card; default: its id"}
      responses:
        "200": {description: The report, content: {text/markdown: {schema: {type: string}}}}
        default: {$ref: "#/components/responses/Problem"}
  /v1/cards/{id}/playwright:
    parameters: [{$ref: "#/components/parameters/id"}]
    get:
      operationId: exportPlaywright
      x-role: read
      tags: [journeys]
      summary: Export a card as a Playwright test with its HAR and storage state
      responses:
        "200": {description: A zip whose comment lists what the test cannot reproduce, content: {application/zip: {schema: {type: string, format: binary}}}}
        default: {$ref: "#/components/responses/Problem"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
  parameters:
    id: {name: id, in: path, required: true, schema: {type: string}}
    name: {name: name, in: path, required: true, schema: {type: string}}
    sha256: {name: sha256, in: path, required: true, schema: {type: string}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 0}, description: "Entries on a page: 50 when 0 or absent, 1000 at most"}
    cursor: {name: cursor, in: query, schema: {type: string}, description: The next of the page before}
    wait: {name: wait, in: query, schema: {type: string}, description: "How long to wait for the end, such as 30s; 5m at most"}
  responses:
    Problem:
      description: Why the request was refused or failed
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
  # Everything below is written by `go generate ./api` from the Go types.
  schemas:
    ActRequest:
      x-go-type: model.ActRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "ActRequest holds 1 to 12 steps. All are validated before any runs, and the first that stops or fails ends the rest."
      type: object
      required: ["steps"]
      properties:
        "steps": {type: array, items: {$ref: "#/components/schemas/ActStep"}}
        "files": {type: object, additionalProperties: {type: string, format: byte}, description: "Files holds what upload steps send, by the step's value."}
        "env": {type: object, additionalProperties: {type: string}, description: "Env holds the variables that fill steps name."}
        "observe": {allOf: [{$ref: "#/components/schemas/OutlineOptions"}], description: "Observe asks for an observation after the last step."}
    ActStep:
      x-go-type: model.ActStep
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "ActStep is a step that may name its elements by the ids of an Observation."
      type: object
      required: ["action"]
      properties:
        "action": {$ref: "#/components/schemas/card.Action"}
        "name": {type: string, description: "Name labels a check or a frame."}
        "selector": {type: string}
        "target": {$ref: "#/components/schemas/card.Target"}
        "frame": {type: string, description: "Frame is the selector of the iframe that holds the element. Nested frames are joined by \" >> \"."}
        "tab": {type: integer, description: "Tab counts pages in the order they opened, from 0."}
        "value": {type: string, description: "Value is the URL, text, key, option or file of a step that acts, the instruction of a manual step, or the form value that expect waits for."}
        "credential": {type: string, description: "Credential and Env name where a step takes its text from when it talks to a real backend. In a card, Value then holds the stand-in."}
        "env": {type: string}
        "to": {$ref: "#/components/schemas/card.Element"}
        "x": {type: integer, description: "X and Y are a point of the element, from its top left corner, or the offsets of a scroll."}
        "y": {type: integer}
        "dx": {type: integer, description: "DX and DY are how far a wheel turns, in pixels."}
        "dy": {type: integer}
        "button": {type: string, description: "Button is left, middle or right, and Modifiers are the keys that are held meanwhile."}
        "modifiers": {type: array, items: {type: string}}
        "ms": {type: integer}
        "dialog": {$ref: "#/components/schemas/card.Dialog"}
        "timeout_ms": {type: integer, description: "TimeoutMS bounds the wait for the element or condition; 0 is DefaultTimeoutMS."}
        "pause_ms": {type: integer, description: "PauseMS is how long a person waited before this step."}
        "full_page": {type: boolean}
        "text": {type: string}
        "contains": {type: string}
        "count": {type: integer}
        "bound": {type: string, description: "Bound makes Count a least or a greatest number of elements: at_least or at_most."}
        "state": {type: string, description: "State is visible, absent, enabled, disabled, checked or unchecked."}
        "request": {type: string, description: "Request makes Count the number of requests so far that fit this pattern."}
        "no_page_errors": {type: boolean}
        "url": {type: string, description: "URL is the tab's address: a path with its query, or a whole URL. A * stands for any text."}
        "attribute": {type: object, additionalProperties: {type: string}, description: "Attribute and Style hold the element's attributes and computed styles, by name."}
        "style": {type: object, additionalProperties: {type: string}}
        "transient": {type: boolean, description: "Transient judges a check at the first moment at which it holds, and not at rest."}
        "tool": {type: string, description: "Tool is called with Arguments, a JSON object."}
        "arguments": {nullable: true}
        "secret_argument": {type: string, description: "SecretArgument names a further argument, which takes the text of Credential or Env."}
        "uri": {type: string, description: "URI is the resource that read_resource reads."}
        "compare": {allOf: [{$ref: "#/components/schemas/card.Compare"}], description: "Compare applies to the calls that a step of an MCP app sets off."}
        "id": {type: string}
        "to_id": {type: string, description: "ToID is where a drag ends."}
    Acted:
      x-go-type: model.Acted
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Acted tells what the steps of an ActRequest did."
      type: object
      required: ["steps"]
      properties:
        "steps": {type: array, items: {$ref: "#/components/schemas/evidence.Step"}, description: "Steps has an entry for each step of the request."}
        "checks": {type: array, items: {$ref: "#/components/schemas/evidence.Check"}}
        "console": {type: array, items: {$ref: "#/components/schemas/card.ConsoleEntry"}, description: "Console and Misses hold what is new."}
        "misses": {type: array, items: {$ref: "#/components/schemas/evidence.Miss"}}
        "observation": {$ref: "#/components/schemas/Observation"}
    AffectedCard:
      x-go-type: model.AffectedCard
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "AffectedCard tells whether a card must run after a change, and why."
      type: object
      required: ["card", "name", "affected", "reason"]
      properties:
        "card": {type: string}
        "name": {type: string}
        "affected": {type: boolean}
        "reason": {type: string}
    AffectedList:
      x-go-type: model.AffectedList
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "AffectedList answers for each card, in the order of the request."
      type: object
      required: ["cards"]
      properties:
        "cards": {type: array, items: {$ref: "#/components/schemas/AffectedCard"}}
    AffectedRequest:
      x-go-type: model.AffectedRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "AffectedRequest asks which of Cards a change to Files may affect."
      type: object
      required: ["cards", "files"]
      properties:
        "cards": {type: array, items: {type: string}}
        "files": {type: array, items: {type: string}, description: "Files are paths as a repository has them: src/Cart.jsx."}
        "top_levels": {type: object, additionalProperties: {type: string}, description: "TopLevels holds, for those files that the caller could read, the hash of what they now hold outside their functions. The Go client fills it in."}
    AgentSettings:
      x-go-type: model.AgentSettings
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "AgentSettings say what agents may do, and what they are told to do."
      type: object
      required: ["capture", "replay_control", "save_unasked"]
      properties:
        "capture": {type: boolean, description: "Capture lets agents open stages on a real backend. It is on by default."}
        "replay_control": {type: boolean, description: "ReplayControl lets agents open stages on cards and act on them. It is on by default. Runs, which no agent steers, do not depend on it."}
        "save_unasked": {type: boolean, description: "SaveUnasked tells agents to save a reproduction without asking first. It is off by default."}
    AgentSettingsChange:
      x-go-type: model.AgentSettingsChange
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "AgentSettingsChange changes the settings that it names."
      type: object
      properties:
        "capture": {type: boolean}
        "replay_control": {type: boolean}
        "save_unasked": {type: boolean}
    AnnotatedElement:
      x-go-type: model.AnnotatedElement
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "AnnotatedElement is an element as a step would name it. Its text comes from the page."
      type: object
      required: ["element", "css", "box"]
      properties:
        "element": {$ref: "#/components/schemas/card.Element"}
        "css": {type: string}
        "frame": {type: string, description: "Frame is the selector of the iframe that holds it, and Tab its page's number."}
        "tab": {type: integer}
        "role": {type: string}
        "name": {type: string}
        "text": {type: string}
        "box": {$ref: "#/components/schemas/evidence.Box"}
    AnnotatingRequest:
      x-go-type: model.AnnotatingRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "AnnotatingRequest names what a person is asked to annotate: a Stage, a Run or a Card."
      type: object
      properties:
        "stage": {type: string}
        "run": {type: string}
        "card": {type: string}
    Annotation:
      x-go-type: model.Annotation
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Annotation is a person's note on one part of a page."
      type: object
      required: ["id", "status", "note", "step", "box", "frame", "crop", "width", "height", "created_at"]
      properties:
        "id": {type: string}
        "status": {$ref: "#/components/schemas/AnnotationStatus"}
        "note": {type: string, description: "Note is as it was written."}
        "card": {type: string}
        "run": {type: string}
        "stage": {type: string}
        "step": {type: integer, description: "Step is the last step that had been played."}
        "url": {type: string}
        "box": {$ref: "#/components/schemas/evidence.Box"}
        "element": {allOf: [{$ref: "#/components/schemas/AnnotatedElement"}], description: "Element is what lies under the box. Where that cannot be known, NoElement says why."}
        "no_element": {type: string}
        "frame": {type: string, description: "Frame and Crop are the hashes of two PNG blobs: the whole picture, of Width by Height, and the box."}
        "crop": {type: string}
        "width": {type: integer}
        "height": {type: integer}
        "created_at": {type: string, format: date-time}
        "resolved_at": {type: string, format: date-time}
        "reply": {type: string, description: "Reply says what was done about the note."}
    AnnotationList:
      x-go-type: model.AnnotationList
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "AnnotationList holds annotations, newest first."
      type: object
      required: ["annotations"]
      properties:
        "annotations": {type: array, items: {$ref: "#/components/schemas/Annotation"}}
    AnnotationRequest:
      x-go-type: model.AnnotationRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "AnnotationRequest puts a note on what a Stage shows now, or on a Frame of a Run."
      type: object
      required: ["box", "note"]
      properties:
        "stage": {type: string}
        "run": {type: string}
        "frame": {type: string, description: "Frame is the name or the hash of one of the run's frames, or the hash of a step's picture."}
        "step": {type: integer, description: "Step picks among steps that have the same picture; the first of them when absent."}
        "box": {allOf: [{$ref: "#/components/schemas/evidence.Box"}], description: "Box is in the picture's pixels."}
        "note": {type: string}
    AnnotationStatus:
      x-go-type: model.AnnotationStatus
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "AnnotationStatus tells whether a note has been dealt with."
      allOf: [{type: string, enum: ["open", "resolved"]}]
    BaselineChoice:
      x-go-type: model.BaselineChoice
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "BaselineChoice replaces the stored baseline for one run."
      type: object
      properties:
        "use": {allOf: [{$ref: "#/components/schemas/evidence.Baseline"}], description: "Use is the baseline to check against. Without one, none is checked."}
        "required": {type: boolean, description: "Required fails a run that takes a frame when there is no baseline to use."}
        "pictures": {type: array, items: {type: string, format: byte}, description: "Pictures are the PNGs of its frames."}
    BaselineList:
      x-go-type: model.BaselineList
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "BaselineList holds the stored baselines, by name."
      type: object
      required: ["baselines"]
      properties:
        "baselines": {type: array, items: {$ref: "#/components/schemas/evidence.Baseline"}}
    Blame:
      x-go-type: model.Blame
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Blame calls a failure a regression only when a comparable run on the base passed."
      type: object
      required: ["run", "kind", "reason"]
      properties:
        "run": {type: string}
        "kind": {$ref: "#/components/schemas/BlameKind"}
        "reason": {type: string}
        "base": {type: string, description: "Base is the id of the run on the base, if there is one."}
    BlameKind:
      x-go-type: model.BlameKind
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "BlameKind is what a run says about a change."
      allOf: [{type: string, enum: ["passed", "regression", "finding"]}]
    CaptureRequest:
      x-go-type: model.CaptureRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "CaptureRequest asks for a capture of Scenario, or for an Update."
      type: object
      properties:
        "scenario": {$ref: "#/components/schemas/card.Scenario"}
        "files": {type: object, additionalProperties: {type: string, format: byte}, description: "Files holds what upload steps send, by the step's value."}
        "update": {type: string, description: "Update is a card to revise with the exchanges that it lacks. Its own journey is run unless there is a Scenario."}
        "app": {type: string, description: "App supplies the code during an Update, as it does in a run."}
        "code_paths": {type: array, items: {type: string}, description: "CodePaths and DataPaths divide requests between App and the backend, as they do in a run."}
        "data_paths": {type: array, items: {type: string}}
        "match": {allOf: [{$ref: "#/components/schemas/evidence.MatchRules"}], description: "Match holds the project's rules. An Update adds no exchange that they make needless."}
        "tunnel": {type: string, description: "Tunnel is the id of the tunnel to the caller's loopback."}
        "allow_hosts": {type: array, items: {type: string}, description: "AllowHosts are hosts that pages may open besides the appliance's own list."}
        "page_origins": {type: array, items: {type: string}, description: "PageOrigins, when there are any, narrow those hosts: no page opens at another origin."}
        "env": {type: object, additionalProperties: {type: string}, description: "Env holds the variables that fill steps name. The appliance never reads its own."}
        "fills": {type: array, items: {$ref: "#/components/schemas/Fill"}, description: "Fills name the real text of a card's steps that hold a stand-in."}
        "profile": {type: string, description: "Profile names a browser state that is restored before, and saved after."}
        "mcp": {allOf: [{$ref: "#/components/schemas/MCPServer"}], description: "MCP names the server of an MCP app."}
        "serve": {type: boolean, description: "Serve has the caller start the app's own server, if the pages are on its loopback, and records that server's calls."}
        "client_certificates": {type: array, items: {$ref: "#/components/schemas/ClientCertificate"}, description: "ClientCertificates are shown to the sites that ask for one. No card or run holds them."}
        "redact": {allOf: [{$ref: "#/components/schemas/RedactRules"}], description: "Redact adds to the appliance's rules."}
    CardList:
      x-go-type: model.CardList
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "CardList is one page of cards, newest first."
      type: object
      required: ["cards", "total"]
      properties:
        "cards": {type: array, items: {$ref: "#/components/schemas/CardSummary"}}
        "total": {type: integer, description: "Total counts the cards on all pages."}
        "next": {type: string, description: "Next is the cursor of the following page; the last page has none."}
    CardSummary:
      x-go-type: model.CardSummary
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "CardSummary is a card as a list shows it."
      type: object
      required: ["id", "lineage", "name", "url", "source", "steps", "checks", "exchanges", "level", "size"]
      properties:
        "id": {type: string}
        "lineage": {type: string}
        "parent": {type: string}
        "change": {type: string, description: "Change says what this revision changed."}
        "name": {type: string}
        "url": {type: string}
        "bug": {$ref: "#/components/schemas/card.Bug"}
        "source": {$ref: "#/components/schemas/card.Source"}
        "steps": {type: integer}
        "checks": {type: integer}
        "exchanges": {type: integer}
        "level": {$ref: "#/components/schemas/card.SupportLevel"}
        "diff": {type: array, items: {type: string}, description: "Diff lists what an edit removed and added. Only the answer to that edit has it."}
        "size": {type: integer, format: int64, description: "Size is the length of the card's file."}
        "added_at": {type: string, format: date-time}
    Citation:
      x-go-type: model.Citation
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Citation points at evidence in a run."
      type: object
      required: ["kind", "ref"]
      properties:
        "kind": {$ref: "#/components/schemas/EvidenceKind"}
        "ref": {type: string, description: "Ref is a step's number; the name of a check, a frame or a measurement; or text that a console message, a line of the outline, or a request's or a miss's \"METHOD URL\" holds."}
        "selector": {type: string, description: "Selector narrows a measurement to one of its elements."}
        "box": {allOf: [{$ref: "#/components/schemas/evidence.Box"}], description: "Box narrows a frame to an area."}
    Cited:
      x-go-type: model.Cited
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Cited is a citation and what the run holds there."
      type: object
      required: ["kind", "ref", "fact"]
      properties:
        "kind": {$ref: "#/components/schemas/EvidenceKind"}
        "ref": {type: string, description: "Ref is a step's number; the name of a check, a frame or a measurement; or text that a console message, a line of the outline, or a request's or a miss's \"METHOD URL\" holds."}
        "selector": {type: string, description: "Selector narrows a measurement to one of its elements."}
        "box": {allOf: [{$ref: "#/components/schemas/evidence.Box"}], description: "Box narrows a frame to an area."}
        "fact": {type: string, description: "Fact is written by the appliance from the run. It holds text of the page."}
    ClientCertificate:
      x-go-type: model.ClientCertificate
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "ClientCertificate proves to one site who is calling."
      type: object
      required: ["origin", "pem"]
      properties:
        "origin": {type: string}
        "pem": {type: string, description: "PEM holds the certificate, its chain and its unencrypted key."}
    CompareRequest:
      x-go-type: model.CompareRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "CompareRequest asks how the run After differs from the run Before."
      type: object
      required: ["before", "after"]
      properties:
        "before": {type: string, description: "Before and After are ids of runs, or the starts of them."}
        "after": {type: string}
        "pixels": {$ref: "#/components/schemas/evidence.PixelOptions"}
    Created:
      x-go-type: model.Created
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Created names what a request made."
      type: object
      required: ["id"]
      properties:
        "id": {type: string}
    CredentialRequest:
      x-go-type: model.CredentialRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "CredentialRequest stores a credential."
      type: object
      required: ["value"]
      properties:
        "value": {type: string}
        "expires_in": {type: string, description: "ExpiresIn is a duration such as 12h or 30d. The default is 7d."}
    Damage:
      x-go-type: model.Damage
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Damage is an object of the store that is damaged or missing."
      type: object
      required: ["object", "cause", "fix"]
      properties:
        "object": {type: string}
        "cause": {type: string}
        "fix": {type: string}
    Deleted:
      x-go-type: model.Deleted
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Deleted counts what went with a card."
      type: object
      required: ["cards", "runs", "links", "annotations"]
      properties:
        "cards": {type: array, items: {type: string}}
        "runs": {type: integer}
        "links": {type: integer}
        "annotations": {type: integer}
    Diagnosis:
      x-go-type: model.Diagnosis
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Diagnosis tells whether an appliance can do its work."
      type: object
      required: ["version", "probes"]
      properties:
        "version": {type: string}
        "probes": {type: array, items: {$ref: "#/components/schemas/Probe"}}
    Draft:
      x-go-type: model.Draft
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Draft is a redacted card that waits to be saved or discarded."
      type: object
      required: ["id", "name", "url", "steps", "exchanges", "created_at", "expires_at", "review"]
      properties:
        "id": {type: string}
        "name": {type: string}
        "url": {type: string}
        "steps": {type: integer}
        "exchanges": {type: integer}
        "created_at": {type: string, format: date-time}
        "expires_at": {type: string, format: date-time}
        "review": {$ref: "#/components/schemas/Review"}
        "proof": {allOf: [{$ref: "#/components/schemas/card.Proof"}], description: "Proof tells how the card replayed. A draft that an older release made has none."}
        "warnings": {type: array, items: {type: string}, description: "Warnings name what was wrong with an imported file, and what a replay cannot reproduce."}
        "change": {type: string, description: "Change says what an update adds to its parent."}
        "diff": {type: array, items: {type: string}, description: "Diff lists the steps and exchanges that an update removes and adds."}
        "recorded_by": {type: string, description: "RecordedBy names the token of the Chrome extension that sent the recording."}
        "run": {allOf: [{$ref: "#/components/schemas/evidence.Run"}], description: "Run tells how a capture went."}
    DraftList:
      x-go-type: model.DraftList
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "DraftList holds the drafts, newest first."
      type: object
      required: ["drafts"]
      properties:
        "drafts": {type: array, items: {$ref: "#/components/schemas/Draft"}}
    EditOp:
      x-go-type: model.EditOp
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "EditOp is what a StepEdit does."
      allOf: [{type: string, enum: ["insert", "replace", "remove"]}]
    EvidenceKind:
      x-go-type: model.EvidenceKind
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "EvidenceKind is a part of a run that can be cited."
      allOf: [{type: string, enum: ["step", "check", "frame", "measurement", "console", "request", "miss", "outline"]}]
    ExchangeList:
      x-go-type: model.ExchangeList
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "ExchangeList holds a card's exchanges in order, so that an exchange's index is its place in the list."
      type: object
      required: ["exchanges"]
      properties:
        "exchanges": {type: array, items: {$ref: "#/components/schemas/card.Exchange"}}
    Experiment:
      x-go-type: model.Experiment
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Experiment is many replays of one card. Its runs can be fetched by their ids, and stand in no list of runs."
      type: object
      required: ["id", "kind", "card", "status", "reason", "created_at", "wall_ms", "done"]
      properties:
        "id": {type: string}
        "kind": {$ref: "#/components/schemas/ExperimentKind"}
        "card": {type: string}
        "name": {type: string}
        "status": {$ref: "#/components/schemas/ExperimentStatus"}
        "reason": {type: string, description: "Reason says in one line what is being done, what came of it, or why it broke off."}
        "error_code": {type: string, description: "ErrorCode is set with the status error, such as unstable_card, card_passes or cancelled."}
        "bad_input": {type: boolean, description: "BadInput tells that the same request would end in the same error."}
        "options": {$ref: "#/components/schemas/evidence.Options"}
        "created_at": {type: string, format: date-time}
        "wall_ms": {type: integer, format: int64}
        "done": {type: integer, description: "Done counts the variants or cuts that were tried, of Total. A shrink has no Total."}
        "total": {type: integer}
        "plain": {type: string, description: "Plain is the id of the run of the unchanged card."}
        "notes": {type: array, items: {type: string}, description: "Notes say what was left out or could not be judged."}
        "variants": {type: array, items: {$ref: "#/components/schemas/Variant"}, description: "Variants holds those of a harden that have been tried."}
        "findings": {type: array, items: {$ref: "#/components/schemas/HardenFinding"}}
        "shrunk": {allOf: [{$ref: "#/components/schemas/Shrunk"}], description: "Shrunk is set once a shrink is done."}
    ExperimentKind:
      x-go-type: model.ExperimentKind
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "ExperimentKind is harden or shrink."
      allOf: [{type: string, enum: ["harden", "shrink"]}]
    ExperimentList:
      x-go-type: model.ExperimentList
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "ExperimentList holds experiments, newest first, without their variants."
      type: object
      required: ["experiments"]
      properties:
        "experiments": {type: array, items: {$ref: "#/components/schemas/Experiment"}}
    ExperimentStatus:
      x-go-type: model.ExperimentStatus
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "ExperimentStatus is where an experiment stands."
      allOf: [{type: string, enum: ["running", "done", "error"]}]
    FeedingField:
      x-go-type: model.FeedingField
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "FeedingField is a field of an answer that is proven to feed a text."
      type: object
      required: ["method", "url", "exchange", "pointer", "value"]
      properties:
        "method": {type: string}
        "url": {type: string}
        "exchange": {type: integer}
        "pointer": {type: string, description: "Pointer is a JSON pointer. It is empty for a whole answer, and a list's for its length."}
        "value": {type: string}
        "read_at": {type: string, description: "ReadAt is the app's line that last read it before the text was written."}
        "read_code": {type: string}
    Fill:
      x-go-type: model.Fill
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Fill names where one fill step takes its text from."
      type: object
      required: ["step"]
      properties:
        "step": {type: integer, description: "Step counts from 1."}
        "credential": {type: string}
        "env": {type: string}
    Finding:
      x-go-type: model.Finding
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Finding is a stored claim. Its evidence exists; whether the claim follows from it is for the reader."
      type: object
      required: ["id", "run", "title", "severity", "evidence", "created_at"]
      properties:
        "id": {type: string}
        "run": {type: string}
        "title": {type: string}
        "detail": {type: string}
        "severity": {$ref: "#/components/schemas/Severity"}
        "evidence": {type: array, items: {$ref: "#/components/schemas/Cited"}}
        "created_at": {type: string, format: date-time}
    FindingList:
      x-go-type: model.FindingList
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "FindingList holds a run's findings, oldest first."
      type: object
      required: ["findings"]
      properties:
        "findings": {type: array, items: {$ref: "#/components/schemas/Finding"}}
    FindingRequest:
      x-go-type: model.FindingRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "FindingRequest is a claim about a run, with at least one piece of its evidence."
      type: object
      required: ["title", "evidence"]
      properties:
        "title": {type: string}
        "detail": {type: string}
        "severity": {allOf: [{$ref: "#/components/schemas/Severity"}], description: "Severity defaults to info."}
        "evidence": {type: array, items: {$ref: "#/components/schemas/Citation"}}
    GCReport:
      x-go-type: model.GCReport
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "GCReport counts what a collection removed."
      type: object
      required: ["dry_run", "runs", "links", "blobs", "uploads", "bytes", "young"]
      properties:
        "dry_run": {type: boolean}
        "runs": {type: integer}
        "links": {type: integer}
        "blobs": {type: integer}
        "uploads": {type: integer, description: "Uploads are card files whose upload was never acknowledged."}
        "bytes": {type: integer, format: int64}
        "young": {type: integer, description: "Young counts what nothing needs, but which stays because it was written within the hour."}
    GCRequest:
      x-go-type: model.GCRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "GCRequest says what a collection keeps. With neither Keep nor OlderThan, the settings keep_runs and run_retention apply."
      type: object
      properties:
        "keep": {type: integer, description: "Keep is how many of its newest runs each card's lineage keeps."}
        "older_than": {type: string, description: "OlderThan spares the runs that are younger than a duration such as 30d."}
        "dry_run": {type: boolean, description: "DryRun tells what would be removed, and removes nothing."}
    HardenFinding:
      x-go-type: model.HardenFinding
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "HardenFinding is the variants that broke the page by one cause."
      type: object
      required: ["number", "symptom", "variants", "inferred", "run"]
      properties:
        "number": {type: integer, description: "Number counts from 1."}
        "symptom": {$ref: "#/components/schemas/Symptom"}
        "variants": {type: array, items: {type: string}, description: "Variants holds their names. The first is the one that a saved card reproduces."}
        "inferred": {type: boolean, description: "Inferred is set when all of the variants are."}
        "run": {type: string, description: "Run is the id of the first variant's run."}
    HardenRequest:
      x-go-type: model.HardenRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "HardenRequest asks for replays of Card with one answer changed at a time."
      type: object
      required: ["card"]
      properties:
        "card": {type: string}
        "options": {allOf: [{$ref: "#/components/schemas/evidence.Options"}], description: "Options apply to every replay: an app, routes, overlays and remaps."}
        "openapi": {type: string, description: "OpenAPI is the text of an OpenAPI 3 document, JSON or YAML, that data variants stay within."}
        "variants": {type: array, items: {$ref: "#/components/schemas/SuppliedVariant"}, description: "Variants are tried before the derived ones."}
        "only": {type: array, items: {$ref: "#/components/schemas/VariantKind"}, description: "Only keeps the variants of these kinds."}
        "budget": {type: integer, description: "Budget is the most variants to try; 0 is 200."}
        "tunnel": {type: string, description: "Tunnel is the id of the tunnel to the caller's loopback and app folder."}
    Health:
      x-go-type: model.Health
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Health is the answer of the liveness and readiness probes."
      type: object
      required: ["status"]
      properties:
        "status": {type: string}
    Hit:
      x-go-type: model.Hit
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Hit is one time that a line was about to run."
      type: object
      required: ["step", "time_ms", "value"]
      properties:
        "step": {type: integer}
        "time_ms": {type: number}
        "value": {type: string, description: "Value is a preview of the expression's, or of what it threw."}
        "threw": {type: boolean}
        "column": {type: integer, description: "Column tells apart the functions of a line that has several, such as a handler and the code that makes it."}
    ImportOptions:
      x-go-type: model.ImportOptions
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "ImportOptions go with an imported HAR file."
      type: object
      properties:
        "name": {type: string}
        "url": {type: string, description: "URL is the start page, in place of the first document that has a body."}
        "redact": {$ref: "#/components/schemas/RedactRules"}
        "files": {type: object, additionalProperties: {type: string, format: byte}, description: "Files holds what the journey's upload steps send, by the step's value."}
    Inspection:
      x-go-type: model.Inspection
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Inspection is what a card holds, without the bodies."
      type: object
      required: ["id", "lineage", "name", "url", "source", "steps", "checks", "exchanges", "level", "size", "origin", "environment", "start_time", "support", "journey", "has_positive_check", "has_state"]
      properties:
        "id": {type: string}
        "lineage": {type: string}
        "parent": {type: string}
        "change": {type: string, description: "Change says what this revision changed."}
        "name": {type: string}
        "url": {type: string}
        "bug": {$ref: "#/components/schemas/card.Bug"}
        "source": {$ref: "#/components/schemas/card.Source"}
        "steps": {type: integer}
        "checks": {type: integer}
        "exchanges": {type: integer}
        "level": {$ref: "#/components/schemas/card.SupportLevel"}
        "diff": {type: array, items: {type: string}, description: "Diff lists what an edit removed and added. Only the answer to that edit has it."}
        "size": {type: integer, format: int64, description: "Size is the length of the card's file."}
        "added_at": {type: string, format: date-time}
        "origin": {type: string}
        "environment": {$ref: "#/components/schemas/card.Environment"}
        "start_time": {type: string, format: date-time}
        "support": {$ref: "#/components/schemas/card.Support"}
        "journey": {type: array, items: {$ref: "#/components/schemas/card.Step"}}
        "outcomes": {type: array, items: {$ref: "#/components/schemas/card.Outcome"}}
        "has_positive_check": {type: boolean, description: "HasPositiveCheck tells whether the card can prove a fix."}
        "has_state": {type: boolean, description: "HasState tells whether the card holds a final state to restore."}
        "mcp": {allOf: [{$ref: "#/components/schemas/card.MCPApp"}], description: "MCP is set for the card of an MCP app, and Calls holds what its server was asked and answered."}
        "calls": {type: array, items: {$ref: "#/components/schemas/evidence.Call"}}
        "remaps": {type: array, items: {$ref: "#/components/schemas/card.Remap"}}
        "allow": {$ref: "#/components/schemas/card.Allow"}
        "console": {type: array, items: {$ref: "#/components/schemas/card.ConsoleEntry"}}
        "redactions": {type: array, items: {$ref: "#/components/schemas/card.Redaction"}}
        "picture": {allOf: [{$ref: "#/components/schemas/card.Blob"}], description: "Picture is a PNG among the card's blobs: the page at the end of the capture."}
    JourneyProblem:
      x-go-type: model.JourneyProblem
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "JourneyProblem is something that keeps a journey from proving a bug or its fix."
      type: object
      required: ["code", "message", "fix"]
      properties:
        "code": {type: string, description: "Code is stable; docs/journeys.md lists the codes."}
        "step": {type: integer, description: "Step counts from 1; it is 0 for a problem of the whole journey."}
        "message": {type: string}
        "fix": {type: string}
    Kept:
      x-go-type: model.Kept
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Kept is what a card holds."
      type: object
      required: ["steps", "exchanges", "body_bytes", "hosts", "socket_messages", "cookies", "storage_items", "databases", "fields", "files", "console_entries", "picture"]
      properties:
        "steps": {type: integer}
        "exchanges": {type: integer}
        "body_bytes": {type: integer, format: int64, description: "BodyBytes is the size of all request and answer bodies."}
        "hosts": {type: array, items: {type: string}}
        "socket_messages": {type: integer}
        "cookies": {type: array, items: {type: string}, description: "Cookies, StorageItems, Databases, Fields and Files list names, not values."}
        "storage_items": {type: array, items: {type: string}}
        "databases": {type: array, items: {type: string}}
        "fields": {type: array, items: {type: string}}
        "files": {type: array, items: {type: string}}
        "console_entries": {type: integer}
        "picture": {type: boolean}
    LineCount:
      x-go-type: model.LineCount
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "LineCount is how often a line began to run."
      type: object
      required: ["line", "count"]
      properties:
        "line": {type: integer}
        "count": {type: integer}
        "against": {type: integer, description: "Against is the count of the same line in the other replay. It is absent for a line that only this one has."}
        "against_line": {type: integer, description: "AgainstLine is its number there, where that differs. Line is 0 when only the other replay has it."}
        "code": {type: string}
    Listener:
      x-go-type: model.Listener
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Listener is a function that hears an element's events."
      type: object
      required: ["type", "source"]
      properties:
        "type": {type: string}
        "on": {type: string, description: "On names the element around it that has the listener, if it is not the element itself."}
        "source": {type: string}
        "code": {type: string}
    MCPServer:
      x-go-type: model.MCPServer
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "MCPServer is the real server of an MCP app, in place of the one that its scenario or card names."
      type: object
      properties:
        "url": {type: string, description: "URL is a Streamable HTTP endpoint."}
        "token": {type: string, description: "Token is sent to the server as a bearer token, and is kept nowhere."}
        "stdio": {type: boolean, description: "Stdio takes the server that the caller lends through its tunnel."}
    MeasurementList:
      x-go-type: model.MeasurementList
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "MeasurementList holds facts about a stage's page."
      type: object
      required: ["measurements"]
      properties:
        "measurements": {type: array, items: {$ref: "#/components/schemas/evidence.Measurement"}}
    Node:
      x-go-type: model.Node
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Node is one line of an outline: an element, or with the role \"text\" a run of text, which has the id of the element around it."
      type: object
      required: ["id", "depth", "role"]
      properties:
        "id": {type: string, description: "ID, such as e12, stays with its element for the life of the document."}
        "depth": {type: integer}
        "role": {type: string}
        "name": {type: string}
        "value": {type: string, description: "Value is a control's value, never a password's, or the text of an element that has no name."}
        "states": {type: array, items: {type: string}}
        "actions": {type: array, items: {$ref: "#/components/schemas/card.Action"}}
        "frame": {type: string, description: "Frame is the selector of an iframe, whose document is not in the outline."}
    Observation:
      x-go-type: model.Observation
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Observation is what a stage shows. All of its text comes from the page."
      type: object
      required: ["url", "title", "nodes"]
      properties:
        "url": {type: string}
        "title": {type: string}
        "tabs": {type: array, items: {type: string}}
        "nodes": {type: array, items: {$ref: "#/components/schemas/Node"}}
        "truncated": {type: boolean}
    OtherReplay:
      x-go-type: model.OtherReplay
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "OtherReplay is the second of two that a question compares."
      type: object
      required: ["card"]
      properties:
        "card": {type: string}
        "options": {$ref: "#/components/schemas/evidence.Options"}
        "tunnel": {type: string}
    OutlineOptions:
      x-go-type: model.OutlineOptions
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "OutlineOptions bound and narrow an outline."
      type: object
      properties:
        "max_nodes": {type: integer}
        "max_text": {type: integer, description: "MaxText bounds each name and value, in characters."}
        "selector": {type: string, description: "Selector names the one element to outline, in place of the document."}
        "interactive": {type: boolean, description: "Interactive keeps only iframes and the elements that allow an action."}
        "in_viewport": {type: boolean, description: "InViewport keeps only what is on the screen."}
    Part:
      x-go-type: model.Part
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Part is a step or an exchange of the original card."
      type: object
      required: ["number", "text"]
      properties:
        "number": {type: integer, description: "Number counts steps from 1 and exchanges from 0."}
        "text": {type: string}
    Pass:
      x-go-type: model.Pass
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Pass lets a browser with no credentials use one stage, and save its recording."
      type: object
      required: ["path", "state"]
      properties:
        "path": {type: string, description: "Path is the live page, under the appliance's address. It is a secret."}
        "state": {$ref: "#/components/schemas/PassState"}
        "card": {allOf: [{$ref: "#/components/schemas/CardSummary"}], description: "Card is the saved recording."}
    PassState:
      x-go-type: model.PassState
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "PassState is what has become of a pass's stage."
      allOf: [{type: string, enum: ["open", "in_review", "saved", "closed"]}]
    PlayRequest:
      x-go-type: model.PlayRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "PlayRequest moves a stage along its journey."
      type: object
      properties:
        "step": {type: integer, description: "Step is the last step to play. Without it the rest of the journey plays."}
    Probe:
      x-go-type: model.Probe
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Probe is one part of a Diagnosis."
      type: object
      required: ["name", "status", "detail"]
      properties:
        "name": {type: string}
        "status": {$ref: "#/components/schemas/ProbeStatus"}
        "detail": {type: string}
        "fix": {type: string, description: "Fix says what to do unless the status is ok."}
    ProbeStatus:
      x-go-type: model.ProbeStatus
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "ProbeStatus is how a probe went."
      allOf: [{type: string, enum: ["ok", "warn", "fail"]}]
    Problem:
      x-go-type: model.Problem
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Problem is an RFC 9457 problem document: why a request was refused."
      type: object
      required: ["type", "title", "status", "detail", "code"]
      properties:
        "type": {type: string}
        "title": {type: string}
        "status": {type: integer}
        "detail": {type: string, description: "Detail names what failed, why, and what to do."}
        "code": {type: string, description: "Code is stable; docs/api.md lists the codes."}
        "request_id": {type: string, description: "RequestID finds the request in the appliance's log."}
    PromoteRequest:
      x-go-type: model.PromoteRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "PromoteRequest makes a run's frames the baseline of its card's lineage."
      type: object
      required: ["run"]
      properties:
        "run": {type: string}
        "pixels": {allOf: [{$ref: "#/components/schemas/evidence.PixelOptions"}], description: "Pixels loosens every later check. Without it, those of the stored baseline carry over."}
        "detached": {type: boolean, description: "Detached returns the baseline without storing it, for a caller that keeps its own."}
    Proxy:
      x-go-type: model.Proxy
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Proxy is a sealed proxy, and what a browser needs in order to use it. It lasts as long as its socket, which must be opened within a minute."
      type: object
      required: ["id", "card", "url", "trusted_key", "environment", "time", "storage_state"]
      properties:
        "id": {type: string}
        "card": {type: string}
        "url": {type: string, description: "URL is the page to open."}
        "trusted_key": {type: string, description: "TrustedKey is the base64 SHA-256 of the public key with which the proxy speaks for every host."}
        "environment": {$ref: "#/components/schemas/card.Environment"}
        "time": {type: string, format: date-time, description: "Time is what the page's clock read in the capture."}
        "storage_state": {nullable: true, description: "StorageState holds the cookies and storage to start with, as Playwright reads them."}
        "warnings": {type: array, items: {type: string}, description: "Warnings name what StorageState cannot hold."}
    ProxyRequest:
      x-go-type: model.ProxyRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "ProxyRequest asks for a sealed proxy that answers from Card in real time."
      type: object
      required: ["card"]
      properties:
        "card": {type: string}
        "options": {allOf: [{$ref: "#/components/schemas/evidence.Options"}], description: "Options may hold state, an app, routes, overlays and remaps."}
        "tunnel": {type: string, description: "Tunnel is the id of the tunnel to the caller's loopback and app folder."}
    ProxyTraffic:
      x-go-type: model.ProxyTraffic
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "ProxyTraffic is what a proxy has been asked so far."
      type: object
      required: ["requests", "missed", "misses"]
      properties:
        "requests": {type: integer}
        "missed": {type: integer, description: "Missed counts every miss; Misses holds each different one once."}
        "misses": {type: array, items: {$ref: "#/components/schemas/evidence.Miss"}}
        "overlays": {type: array, items: {$ref: "#/components/schemas/evidence.Delivery"}}
        "unused_routes": {type: array, items: {type: string}, description: "UnusedRoutes are the patterns that no request fitted."}
        "error": {type: string, description: "Error is the first failure of the app, a route or an overlay."}
    Question:
      x-go-type: model.Question
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Question is asked of a sealed replay of a card. It has exactly one of Log, Element, Lines and Origin. FILE is a source's path or the end of one. An element is a CSS selector, after those of its iframes and \" >> \", or step:N for the one that step N names."
      type: object
      required: ["card"]
      properties:
        "card": {type: string}
        "log": {type: string, description: "Log is FILE:LINE=EXPRESSION, or FILE:LINE:COLUMN=EXPRESSION in minified code."}
        "element": {type: string, description: "Element asks how an element is drawn, and why."}
        "lines": {type: string, description: "Lines asks which lines of a FILE ran."}
        "origin": {type: string, description: "Origin asks where an element's text, or what a check found, came from."}
        "step": {type: integer, description: "Step narrows the question to one step, or to the page after it. 0 is the opening of the page."}
        "against": {allOf: [{$ref: "#/components/schemas/OtherReplay"}], description: "Against makes Lines give only those that ran a different number of times in this other replay."}
        "replays": {type: integer, description: "Replays is how many Origin may take; 10 when 0."}
        "options": {allOf: [{$ref: "#/components/schemas/evidence.Options"}], description: "Options may name an app, overlays and remaps."}
        "tunnel": {type: string}
    Recorder:
      x-go-type: model.Recorder
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Recorder tells the Chrome extension what its token is."
      type: object
      required: ["name", "role"]
      properties:
        "name": {type: string}
        "role": {$ref: "#/components/schemas/Role"}
    RecordingDraft:
      x-go-type: model.RecordingDraft
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "RecordingDraft is the draft that the extension's log of a tab became."
      type: object
      required: ["draft", "journey"]
      properties:
        "draft": {$ref: "#/components/schemas/Draft"}
        "journey": {type: array, items: {type: string}, description: "Journey words each step."}
    RedactRules:
      x-go-type: model.RedactRules
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "RedactRules add to and lift the rules that find secrets. The zero value changes nothing. A name is that of a header, cookie, field or storage item, in any case; * stands for any text."
      type: object
      properties:
        "names": {type: array, items: {type: string}, description: "Names hold secrets, whatever their values look like."}
        "patterns": {type: array, items: {type: string}, description: "Patterns are regular expressions for secrets. With a group, the first group is the secret."}
        "keep_names": {type: array, items: {type: string}, description: "KeepNames, KeepValues and KeepKinds are never secrets."}
        "keep_values": {type: array, items: {type: string}}
        "keep_kinds": {type: array, items: {type: string}}
    Reply:
      x-go-type: model.Reply
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Reply answers a Question, with the fields of its kind. A place is FILE:LINE, with :COLUMN in minified code."
      type: object
      required: ["replays"]
      properties:
        "source": {type: string, description: "Source is the place of a Log, or the file of Lines. Code is the text of that place."}
        "code": {type: string}
        "hits": {type: array, items: {$ref: "#/components/schemas/Hit"}, description: "Hits answers Log."}
        "lines": {type: array, items: {$ref: "#/components/schemas/LineCount"}, description: "Lines answers Lines."}
        "html": {type: string, description: "HTML and what follows answer Element."}
        "box": {$ref: "#/components/schemas/evidence.Box"}
        "made_at": {type: string, description: "MadeAt is the app's line that makes it, if just one makes such an element."}
        "covered_by": {type: string, description: "CoveredBy names what a pointer meets in its place, and CoverStyles are what puts that there."}
        "cover_made_at": {type: string}
        "cover_styles": {type: object, additionalProperties: {$ref: "#/components/schemas/Style"}}
        "clipped_by": {type: string, description: "ClippedBy names what cuts part of it off."}
        "clip_styles": {type: object, additionalProperties: {$ref: "#/components/schemas/Style"}}
        "hidden_by": {type: string, description: "HiddenBy names what keeps it from showing, if that is an element around it."}
        "hide_styles": {type: object, additionalProperties: {$ref: "#/components/schemas/Style"}}
        "listeners": {type: array, items: {$ref: "#/components/schemas/Listener"}}
        "styles": {type: object, additionalProperties: {$ref: "#/components/schemas/Style"}}
        "text": {type: string, description: "Text and what follows answer Origin."}
        "answers": {type: array, items: {$ref: "#/components/schemas/FeedingField"}, description: "Answers are the fields that changed Text when they were changed."}
        "unsettled": {type: array, items: {$ref: "#/components/schemas/UnsettledAnswer"}, description: "Unsettled are the answers with fields for which no replay was left, the likeliest first."}
        "written_at": {type: string, description: "WrittenAt is the app's line that put Text on the page, or that made its element for a framework to fill."}
        "written_code": {type: string}
        "replays": {type: integer, description: "Replays is how many the question took."}
        "frames": {type: array, items: {type: string}, description: "Frames are the hashes of those that the questioned replay drew. They are a plain run's."}
        "notes": {type: array, items: {type: string}, description: "Notes tell what limits the reply."}
    ResolveRequest:
      x-go-type: model.ResolveRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "ResolveRequest closes an annotation."
      type: object
      properties:
        "reply": {type: string}
    Review:
      x-go-type: model.Review
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Review tells what a card holds, before it is saved. It reveals no secret."
      type: object
      required: ["kept", "replaced", "left_out", "notes"]
      properties:
        "kept": {$ref: "#/components/schemas/Kept"}
        "replaced": {type: array, items: {$ref: "#/components/schemas/card.Redaction"}}
        "left_out": {type: array, items: {type: string}, description: "LeftOut is what the page had and the card has not."}
        "notes": {type: array, items: {type: string}, description: "Notes name what a person should look at before sharing the card."}
    RevisionRequest:
      x-go-type: model.RevisionRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "RevisionRequest edits a card. What it leaves out stays as it is."
      type: object
      properties:
        "name": {type: string}
        "bug": {$ref: "#/components/schemas/card.Bug"}
        "journey": {type: array, items: {$ref: "#/components/schemas/card.Step"}, description: "Journey replaces the steps."}
        "edits": {type: array, items: {$ref: "#/components/schemas/StepEdit"}, description: "Edits change single steps, one after the other, after Journey."}
        "renames": {type: object, additionalProperties: {type: string}, description: "Renames maps the names of targets to new ones. It applies before Journey and Edits."}
        "files": {type: object, additionalProperties: {type: string, format: byte}, description: "Files holds what new upload steps send, by the step's value."}
        "remaps": {type: array, items: {$ref: "#/components/schemas/card.Remap"}, description: "Remaps are added. One replaces an earlier remap with the same pattern. One whose To fits nothing in the card is left out."}
        "allow": {allOf: [{$ref: "#/components/schemas/card.Allow"}], description: "Allow is added to what the card allows."}
        "dry_run": {type: boolean, description: "DryRun stores nothing. The answer then has no id."}
        "change": {type: string, description: "Change describes the revision; without it the appliance does."}
        "if_newest": {type: boolean, description: "IfNewest refuses the edit with not_newest when the card has a newer revision."}
    Role:
      x-go-type: model.Role
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Role is what a token may do. Each role includes those before it, but read does not include record."
      allOf: [{type: string, enum: ["record", "read", "run", "admin"]}]
    RunList:
      x-go-type: model.RunList
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "RunList is one page of runs, newest first."
      type: object
      required: ["runs"]
      properties:
        "runs": {type: array, items: {$ref: "#/components/schemas/RunSummary"}}
        "next": {type: string, description: "Next is the cursor of the following page; the last page has none."}
    RunRequest:
      x-go-type: model.RunRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "RunRequest asks for a replay of Card, or for a live run of Scenario."
      type: object
      properties:
        "card": {type: string, description: "Card is an id, or the start of one."}
        "scenario": {$ref: "#/components/schemas/card.Scenario"}
        "files": {type: object, additionalProperties: {type: string, format: byte}, description: "Files holds what the scenario's upload steps send, by the step's value."}
        "options": {$ref: "#/components/schemas/evidence.Options"}
        "tunnel": {type: string, description: "Tunnel is the id of the tunnel to the caller's loopback and app folder."}
        "baseline": {allOf: [{$ref: "#/components/schemas/BaselineChoice"}], description: "Baseline replaces the stored baseline of the card's lineage."}
        "allow_hosts": {type: array, items: {type: string}, description: "AllowHosts are hosts that pages may open besides the appliance's own list."}
        "page_origins": {type: array, items: {type: string}, description: "PageOrigins, when there are any, narrow those hosts: no page opens at another origin."}
        "env": {type: object, additionalProperties: {type: string}, description: "Env holds the variables that fill steps name. The appliance never reads its own."}
        "fills": {type: array, items: {$ref: "#/components/schemas/Fill"}, description: "Fills name the real text of a card's steps that hold a stand-in."}
        "profile": {type: string, description: "Profile names a browser state that is restored before, and saved after."}
        "mcp": {allOf: [{$ref: "#/components/schemas/MCPServer"}], description: "MCP names the server of an MCP app."}
        "serve": {type: boolean, description: "Serve has the caller start the app's own server, if the pages are on its loopback, and records that server's calls."}
        "client_certificates": {type: array, items: {$ref: "#/components/schemas/ClientCertificate"}, description: "ClientCertificates are shown to the sites that ask for one. No card or run holds them."}
        "redact": {allOf: [{$ref: "#/components/schemas/RedactRules"}], description: "Redact adds to the appliance's rules."}
    RunSummary:
      x-go-type: model.RunSummary
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "RunSummary is a run as a list shows it."
      type: object
      required: ["id", "card", "status", "created_at"]
      properties:
        "id": {type: string}
        "card": {type: string}
        "name": {type: string}
        "status": {$ref: "#/components/schemas/evidence.Status"}
        "reason": {type: string}
        "created_at": {type: string, format: date-time}
    SaveFindingRequest:
      x-go-type: model.SaveFindingRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "SaveFindingRequest asks for a card that reproduces a finding."
      type: object
      properties:
        "name": {type: string, description: "Name is the card's; without it the variant names the card."}
        "tunnel": {type: string, description: "Tunnel is needed when the experiment needed one."}
    SaveRequest:
      x-go-type: model.SaveRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "SaveRequest describes the card that a draft becomes."
      type: object
      properties:
        "name": {type: string}
        "bug": {$ref: "#/components/schemas/card.Bug"}
    SavedFinding:
      x-go-type: model.SavedFinding
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "SavedFinding is a new card that holds a variant's answers."
      type: object
      required: ["card", "run", "fails"]
      properties:
        "card": {$ref: "#/components/schemas/CardSummary"}
        "run": {type: string, description: "Run is the id of a run of Card."}
        "fails": {type: boolean, description: "Fails tells that the card has a check that fails until the bug is fixed."}
        "notes": {type: array, items: {type: string}}
    SavedRecording:
      x-go-type: model.SavedRecording
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "SavedRecording is the card that such a draft became, and a link to it."
      type: object
      required: ["card", "link"]
      properties:
        "card": {$ref: "#/components/schemas/CardSummary"}
        "link": {$ref: "#/components/schemas/Share"}
    SecretList:
      x-go-type: model.SecretList
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "SecretList holds the credentials or profiles that have not expired, by name."
      type: object
      required: ["items"]
      properties:
        "items": {type: array, items: {$ref: "#/components/schemas/SecretStatus"}}
    SecretStatus:
      x-go-type: model.SecretStatus
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "SecretStatus is all that is ever told about a credential or a profile."
      type: object
      required: ["name", "updated_at", "expires_at"]
      properties:
        "name": {type: string}
        "updated_at": {type: string, format: date-time}
        "expires_at": {type: string, format: date-time}
    Severity:
      x-go-type: model.Severity
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Severity is how much a finding matters, in its author's judgement."
      allOf: [{type: string, enum: ["info", "minor", "major"]}]
    Share:
      x-go-type: model.Share
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Share is a link to one revision of a card."
      type: object
      required: ["id", "card", "name", "created_at", "expires_at"]
      properties:
        "id": {type: string, description: "ID names the link to its owner. It does not open it."}
        "url": {type: string, description: "URL is told once, when the link is made: the appliance keeps only a hash of it."}
        "card": {type: string}
        "name": {type: string}
        "run": {type: string}
        "created_at": {type: string, format: date-time}
        "expires_at": {type: string, format: date-time}
        "label": {type: string}
        "created_by": {type: string, description: "CreatedBy is the name of the token that made the link."}
        "last_used_at": {type: string, format: date-time, description: "LastUsedAt is right to a minute. A link that nobody has opened has none."}
        "local_only": {type: boolean, description: "LocalOnly comes with URL, when that is on the loopback and so opens on no other machine."}
    ShareList:
      x-go-type: model.ShareList
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "ShareList holds the links that still work, newest first."
      type: object
      required: ["shares"]
      properties:
        "shares": {type: array, items: {$ref: "#/components/schemas/Share"}}
    ShareRequest:
      x-go-type: model.ShareRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "ShareRequest asks for a link to one revision of a card."
      type: object
      properties:
        "expires_in": {type: string, description: "ExpiresIn is a duration such as 90m or 1d: 7d when absent, 30d at most."}
        "run": {type: string, description: "Run is a run of that card for the link's page to show."}
        "label": {type: string, description: "Label tells the link from the card's others, such as by whom it is for. Its holder does not see it."}
    ShrinkRequest:
      x-go-type: model.ShrinkRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "ShrinkRequest asks for the smallest card that fails as Card does."
      type: object
      required: ["card"]
      properties:
        "card": {type: string}
        "options": {allOf: [{$ref: "#/components/schemas/evidence.Options"}], description: "Options apply to every replay: an app, routes and overlays."}
        "app_is_fixed": {type: boolean, description: "AppIsFixed says that Options.App holds the fix. The failure is then that of the captured code, and every cut must also pass on the app."}
        "smallest": {type: boolean, description: "Smallest also cuts what the failure does not need and its fix may. The result shows the bug, and may not pass once that is fixed."}
        "keep_answers": {type: boolean, description: "KeepAnswers keeps every exchange that the remaining steps ask for."}
        "budget": {type: integer, description: "Budget is the most cuts to try; 0 is 1000."}
        "tunnel": {type: string, description: "Tunnel is the id of the tunnel to the caller's loopback and app folder."}
    Shrunk:
      x-go-type: model.Shrunk
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Shrunk is the result of a shrink."
      type: object
      required: ["card", "run", "failure", "minimal", "kept_steps", "removed_steps", "removed_exchanges"]
      properties:
        "card": {allOf: [{$ref: "#/components/schemas/CardSummary"}], description: "Card is a revision, or the card itself when nothing could go."}
        "run": {type: string, description: "Run is the id of a run of Card."}
        "failure": {type: string, description: "Failure is what both cards fail with."}
        "minimal": {type: boolean, description: "Minimal is false when the budget ran out first, or when steps were kept for a fix's sake."}
        "kept_steps": {type: array, items: {$ref: "#/components/schemas/Part"}}
        "removed_steps": {type: array, items: {$ref: "#/components/schemas/Part"}}
        "removed_exchanges": {type: array, items: {$ref: "#/components/schemas/Part"}}
    SignIn:
      x-go-type: model.SignIn
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "SignIn is a link that signs one browser in, once."
      type: object
      required: ["url", "expires_at"]
      properties:
        "url": {type: string}
        "expires_at": {type: string, format: date-time}
    SignInRequest:
      x-go-type: model.SignInRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "SignInRequest asks for a link that signs a browser in with the caller's token."
      type: object
      properties:
        "next": {type: string, description: "Next is the path of the page to show then; the library when absent."}
    Stage:
      x-go-type: model.Stage
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Stage is a live browser."
      type: object
      required: ["id", "kind", "state", "done", "total", "opened_at", "expires_at"]
      properties:
        "id": {type: string}
        "kind": {$ref: "#/components/schemas/StageKind"}
        "card": {type: string}
        "name": {type: string}
        "state": {$ref: "#/components/schemas/StageState"}
        "agent": {type: boolean, description: "Agent is set when an agent opened the stage."}
        "reason": {type: string, description: "Reason is a manual step's instruction, or why a step stopped."}
        "done": {type: integer, description: "Done of the journey's Total steps have been played."}
        "total": {type: integer}
        "opened_at": {type: string, format: date-time}
        "expires_at": {type: string, format: date-time, description: "ExpiresAt moves on whenever the stage is used."}
    StageKind:
      x-go-type: model.StageKind
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "StageKind tells whether a stage talks to a real backend."
      allOf: [{type: string, enum: ["capture", "replay"]}]
    StageList:
      x-go-type: model.StageList
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "StageList holds the open stages, oldest first."
      type: object
      required: ["stages"]
      properties:
        "stages": {type: array, items: {$ref: "#/components/schemas/Stage"}}
    StageRequest:
      x-go-type: model.StageRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "StageRequest opens a stage for a Capture, or on a Card."
      type: object
      properties:
        "capture": {$ref: "#/components/schemas/CaptureRequest"}
        "card": {type: string}
        "step": {type: integer, description: "Step is the last step of the journey to play; 0 only opens the page. Without it the whole journey plays."}
        "options": {allOf: [{$ref: "#/components/schemas/evidence.Options"}], description: "Options and Tunnel apply to a Card, as in a run."}
        "tunnel": {type: string}
        "agent": {type: boolean, description: "Agent puts the stage under the agent settings."}
    StageState:
      x-go-type: model.StageState
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "StageState is where a stage's journey stands. A stage can be observed and acted on in every state."
      allOf: [{type: string, enum: ["ready", "paused", "stopped"]}]
    StepEdit:
      x-go-type: model.StepEdit
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "StepEdit changes one step of a journey."
      type: object
      required: ["op"]
      properties:
        "op": {$ref: "#/components/schemas/EditOp"}
        "at": {type: integer, description: "At is the step's number, from 1. An insert without it appends."}
        "step": {$ref: "#/components/schemas/card.Step"}
    StoreCheck:
      x-go-type: model.StoreCheck
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "StoreCheck counts what a check of the store read."
      type: object
      required: ["cards", "runs", "blobs", "records", "bytes", "problems"]
      properties:
        "cards": {type: integer}
        "runs": {type: integer}
        "blobs": {type: integer}
        "records": {type: integer}
        "bytes": {type: integer, format: int64}
        "problems": {type: array, items: {$ref: "#/components/schemas/Damage"}, description: "Problems is empty when the store is sound."}
    Style:
      x-go-type: model.Style
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Style is a computed value, and the declaration that won."
      type: object
      required: ["value"]
      properties:
        "value": {type: string}
        "rule": {type: string, description: "Rule is its selector and text. It is absent when no rule of the page's sets the property."}
        "source": {type: string}
        "inherited": {type: boolean, description: "Inherited is set when the rule matches an element around this one."}
    SuppliedVariant:
      x-go-type: model.SuppliedVariant
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "SuppliedVariant is a variant that the caller wrote."
      type: object
      required: ["name", "overlays"]
      properties:
        "name": {type: string}
        "overlays": {type: array, items: {$ref: "#/components/schemas/evidence.Overlay"}}
    Symptom:
      x-go-type: model.Symptom
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Symptom is something wrong with a page that the plain run does not show."
      type: object
      required: ["kind", "detail", "step"]
      properties:
        "kind": {$ref: "#/components/schemas/SymptomKind"}
        "detail": {type: string}
        "source": {type: string, description: "Source is where an error was thrown, as file:line."}
        "step": {type: integer, description: "Step is the step after which it showed; 0 is the opening of the page."}
    SymptomKind:
      x-go-type: model.SymptomKind
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "SymptomKind is a way for a page to break."
      allOf: [{type: string, enum: ["page_hung", "uncaught_error", "server_error", "blank_page", "junk_text", "failed_check", "different_page", "measurement"]}]
    Token:
      x-go-type: model.Token
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Token is a named token."
      type: object
      required: ["name", "role", "created_at"]
      properties:
        "name": {type: string}
        "role": {$ref: "#/components/schemas/Role"}
        "created_at": {type: string, format: date-time}
        "created_by": {type: string}
        "expires_at": {type: string, format: date-time}
        "secret": {type: string, description: "Secret is what a caller sends. It is told once, when the token is made."}
    TokenList:
      x-go-type: model.TokenList
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "TokenList is the named tokens, by name."
      type: object
      required: ["tokens"]
      properties:
        "tokens": {type: array, items: {$ref: "#/components/schemas/Token"}}
    TokenRequest:
      x-go-type: model.TokenRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "TokenRequest asks for a named token."
      type: object
      required: ["name", "role"]
      properties:
        "name": {type: string, description: "Name is up to 63 lower-case letters, digits, dots and hyphens."}
        "role": {$ref: "#/components/schemas/Role"}
        "expires_in": {type: string, description: "ExpiresIn is a duration such as 90d. Without one the token lasts until it is revoked."}
    UnsettledAnswer:
      x-go-type: model.UnsettledAnswer
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "UnsettledAnswer has fields that are neither proven nor ruled out."
      type: object
      required: ["url", "exchange", "fields"]
      properties:
        "url": {type: string}
        "exchange": {type: integer}
        "fields": {type: integer}
        "suspect": {type: boolean, description: "Suspect is set when they were among others that together changed the text."}
    ValidateRequest:
      x-go-type: model.ValidateRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "ValidateRequest says how to learn what only a browser can tell of a journey. Its zero value replays the card."
      type: object
      properties:
        "run": {type: string, description: "Run is the id of a run of the card to go by, in place of a new replay."}
        "static": {type: boolean, description: "Static replays nothing, and goes by the capture."}
        "options": {$ref: "#/components/schemas/evidence.Options"}
        "tunnel": {type: string, description: "Tunnel is the id of the tunnel to the caller's loopback and app folder."}
    Validation:
      x-go-type: model.Validation
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Validation lists a journey's problems; a sound journey has none."
      type: object
      required: ["card", "problems"]
      properties:
        "card": {type: string}
        "problems": {type: array, items: {$ref: "#/components/schemas/JourneyProblem"}}
    Variant:
      x-go-type: model.Variant
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Variant is one changed replay, and what it did to the page."
      type: object
      required: ["name", "kind", "url", "inferred", "delivered", "consumed", "broke", "run"]
      properties:
        "name": {type: string}
        "kind": {$ref: "#/components/schemas/VariantKind"}
        "url": {type: string, description: "URL is that of the request whose answer was changed."}
        "inferred": {type: boolean, description: "Inferred marks data that no OpenAPI document vouches for: the real API may never send it."}
        "delivered": {type: boolean, description: "Delivered tells that the changed answer, or the other order, reached the page."}
        "consumed": {type: boolean, description: "Consumed tells that the page's outline or pixels differ from the plain run's."}
        "broke": {type: boolean}
        "symptoms": {type: array, items: {$ref: "#/components/schemas/Symptom"}}
        "note": {type: string, description: "Note says what kept the variant from being judged in full."}
        "run": {type: string, description: "Run is the id of its run, whose options hold the overlays."}
    VariantKind:
      x-go-type: model.VariantKind
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "VariantKind is what a variant changes."
      allOf: [{type: string, enum: ["data", "failure", "order", "supplied"]}]
    Verdict:
      x-go-type: model.Verdict
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Verdict is what two runs say about a fix."
      allOf: [{type: string, enum: ["no_criterion", "diverged", "not_reproduced", "still_failing", "fixed"]}]
    Verification:
      x-go-type: model.Verification
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "Verification is a card's run on its captured code and on the app."
      type: object
      required: ["id", "reason", "before", "after"]
      properties:
        "id": {type: string}
        "verdict": {allOf: [{$ref: "#/components/schemas/Verdict"}], description: "Verdict is absent until both runs have ended, and when one of them broke."}
        "reason": {type: string}
        "before": {$ref: "#/components/schemas/evidence.Run"}
        "after": {$ref: "#/components/schemas/evidence.Run"}
        "changed": {type: array, items: {type: string}, description: "Changed lists the source files that differ between the two runs."}
        "live": {allOf: [{$ref: "#/components/schemas/evidence.Run"}], description: "Live has no part in the verdict."}
    VerifyRequest:
      x-go-type: model.VerifyRequest
      x-go-type-import: {path: github.com/reprobox/reprobox/appliance/model}
      description: "VerifyRequest asks whether Options.App fixes the bug in Card. Routes, overlays and remaps apply before and after alike. Options.Live adds a third run, of the app against the real backend."
      type: object
      required: ["card", "options"]
      properties:
        "card": {type: string}
        "options": {$ref: "#/components/schemas/evidence.Options"}
        "tunnel": {type: string, description: "Tunnel is the id of the tunnel to the caller's loopback and app folder."}
        "base": {type: string, description: "Base is the code that \"before\" runs on, in place of the captured code: a URL, or a folder on the caller's side. BaseTunnel is the id of the tunnel that lends it."}
        "base_tunnel": {type: string}
        "allow_hosts": {type: array, items: {type: string}, description: "AllowHosts are hosts that pages may open besides the appliance's own list."}
        "page_origins": {type: array, items: {type: string}, description: "PageOrigins, when there are any, narrow those hosts: no page opens at another origin."}
        "env": {type: object, additionalProperties: {type: string}, description: "Env holds the variables that fill steps name. The appliance never reads its own."}
        "fills": {type: array, items: {$ref: "#/components/schemas/Fill"}, description: "Fills name the real text of a card's steps that hold a stand-in."}
        "profile": {type: string, description: "Profile names a browser state that is restored before, and saved after."}
        "mcp": {allOf: [{$ref: "#/components/schemas/MCPServer"}], description: "MCP names the server of an MCP app."}
        "serve": {type: boolean, description: "Serve has the caller start the app's own server, if the pages are on its loopback, and records that server's calls."}
        "client_certificates": {type: array, items: {$ref: "#/components/schemas/ClientCertificate"}, description: "ClientCertificates are shown to the sites that ask for one. No card or run holds them."}
        "redact": {allOf: [{$ref: "#/components/schemas/RedactRules"}], description: "Redact adds to the appliance's rules."}
    card.Action:
      x-go-type: card.Action
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Action is what a step does."
      allOf: [{type: string, enum: ["goto", "back", "forward", "reload", "click", "dblclick", "hover", "fill", "type", "paste", "press", "select", "check", "uncheck", "scroll", "wheel", "upload", "drag", "manual", "call_tool", "read_resource", "wait", "wait_for", "expect", "capture"]}]
    card.Allow:
      x-go-type: card.Allow
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Allow names what changed code may do although the capture did not."
      type: object
      properties:
        "errors": {type: array, items: {type: string}, description: "Errors are texts, each of which lets pass the uncaught errors that hold it."}
        "writes": {type: array, items: {type: string}, description: "Writes are patterns of requests that may go unanswered."}
    card.Blob:
      x-go-type: card.Blob
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Blob names content by its hash."
      type: object
      required: ["sha256", "size"]
      properties:
        "sha256": {type: string}
        "size": {type: integer, format: int64}
    card.Bug:
      x-go-type: card.Bug
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Bug describes, in a person's or an agent's words, what the card reproduces."
      type: object
      properties:
        "description": {type: string}
        "observed": {type: string}
        "expected": {type: string}
    card.Call:
      x-go-type: card.Call
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Call is a function of the app at the moment of an error."
      type: object
      required: ["source", "locals"]
      properties:
        "source": {type: string, description: "Source is file:line."}
        "locals": {type: object, additionalProperties: {type: string}, description: "Locals holds a preview of each variable, by its name in the source."}
    card.Chunk:
      x-go-type: card.Chunk
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Chunk is one part of a streamed body."
      type: object
      required: ["at", "size"]
      properties:
        "at": {$ref: "#/components/schemas/card.Moment"}
        "size": {type: integer, format: int64}
    card.Compare:
      x-go-type: card.Compare
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Compare says how a run holds a step's calls to an MCP server against the card's."
      type: object
      properties:
        "results": {type: string, description: "Results is exact (the default), shape or none."}
        "ignore": {type: array, items: {type: string}, description: "Ignore lists paths in a result, such as structuredContent.items[*].id."}
        "uncounted": {type: array, items: {type: string}, description: "Uncounted lists the tools and resource URIs that may be called any number of times."}
    card.ConsoleEntry:
      x-go-type: card.ConsoleEntry
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "ConsoleEntry is a console message or an uncaught error."
      type: object
      required: ["level", "text", "step", "at_ms"]
      properties:
        "level": {type: string, description: "Level is debug, log, info, warning or error."}
        "text": {type: string}
        "source": {type: string, description: "Source is the top of Stack, as file:line."}
        "uncaught": {type: boolean}
        "step": {type: integer}
        "at_ms": {type: number}
        "stack": {type: array, items: {$ref: "#/components/schemas/card.StackFrame"}}
        "excerpt": {type: string, description: "Excerpt holds the numbered source lines around Source."}
        "locals": {type: object, additionalProperties: {type: string}, description: "Locals are the variables at Source when an uncaught error was thrown, and Callers the app's next frames. Only a sealed run has them, never a card."}
        "callers": {type: array, items: {$ref: "#/components/schemas/card.Call"}}
    card.Device:
      x-go-type: card.Device
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Device is the screen that the page is shown on. The zero value is a desktop's."
      type: object
      properties:
        "scale": {type: number, description: "Scale is the device pixel ratio; 0 is 1. Frames are in CSS pixels whatever it is."}
        "touch": {type: boolean, description: "Touch makes a click a tap, and a drag a swipe."}
        "mobile": {type: boolean, description: "Mobile lays the page out by its viewport tag, as a phone does."}
    card.Dialog:
      x-go-type: card.Dialog
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Dialog answers an alert, confirm or prompt that a step opens."
      type: object
      required: ["accept"]
      properties:
        "accept": {type: boolean}
        "text": {type: string}
    card.Element:
      x-go-type: card.Element
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Element names one element, by exactly one of Selector and Target."
      type: object
      properties:
        "selector": {type: string}
        "target": {$ref: "#/components/schemas/card.Target"}
        "x": {type: integer, description: "X and Y are the point of the element at which a drag ends. A step's own X and Y hide them."}
        "y": {type: integer}
    card.Encoded:
      x-go-type: card.Encoded
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Encoded holds the headers of a compressed answer, which a page can read."
      type: object
      required: ["coding"]
      properties:
        "coding": {type: string, description: "Coding is the Content-Encoding."}
        "size": {type: integer, format: int64, description: "Size is the Content-Length, or 0 when there was none."}
    card.Ending:
      x-go-type: card.Ending
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Ending is how an exchange ended."
      allOf: [{type: string, enum: ["complete", "open", "failed"]}]
    card.Environment:
      x-go-type: card.Environment
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Environment is what the browser pretends to be."
      type: object
      required: ["viewport", "time_zone", "locale", "color_scheme"]
      properties:
        "viewport": {$ref: "#/components/schemas/card.Viewport"}
        "time_zone": {type: string}
        "locale": {type: string}
        "color_scheme": {type: string}
        "user_agent": {type: string}
        "device": {$ref: "#/components/schemas/card.Device"}
    card.Exchange:
      x-go-type: card.Exchange
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Exchange is one request and what came back. A card lists exchanges in the order the page sent them; each hop of a redirect is its own exchange."
      type: object
      required: ["kind", "start", "request", "ending"]
      properties:
        "kind": {$ref: "#/components/schemas/card.Kind"}
        "start": {$ref: "#/components/schemas/card.Moment"}
        "request": {$ref: "#/components/schemas/card.Request"}
        "response": {allOf: [{$ref: "#/components/schemas/card.Response"}], description: "Response is nil when no answer had begun by the end."}
        "messages": {type: array, items: {$ref: "#/components/schemas/card.Message"}, description: "Messages are a WebSocket's, in both directions."}
        "ending": {$ref: "#/components/schemas/card.Ending"}
        "end": {allOf: [{$ref: "#/components/schemas/card.Moment"}], description: "End is when the exchange ended; it is zero for EndOpen."}
        "error": {type: string, description: "Error is why an exchange failed."}
        "caused_by": {type: string, description: "CausedBy is the method and URL of the page's request for which the app's server made this call, where that is known."}
        "minted": {type: array, items: {type: string}, description: "Minted lists the parts of the request and of the client's messages that the page made from its clock or from random numbers."}
    card.JourneyExtent:
      x-go-type: card.JourneyExtent
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "JourneyExtent tells how much of a journey replays unattended."
      allOf: [{type: string, enum: ["full", "partial", "unavailable"]}]
    card.Kind:
      x-go-type: card.Kind
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Kind is what the page wanted a request for."
      allOf: [{type: string, enum: ["document", "script", "stylesheet", "image", "font", "media", "fetch", "xhr", "eventsource", "websocket", "preflight", "beacon", "sourcemap", "other", "server"]}]
    card.Limitation:
      x-go-type: card.Limitation
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Limitation is something in the captured page that a replay cannot reproduce."
      type: object
      required: ["code", "detail"]
      properties:
        "code": {type: string, description: "Code is stable, such as missing_body, webrtc or closed_shadow_root."}
        "detail": {type: string}
        "blocks": {type: boolean, description: "Blocks is set when the card cannot replay at all."}
    card.MCPApp:
      x-go-type: card.MCPApp
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "MCPApp marks a card whose page is the host of an MCP server's widgets."
      type: object
      properties:
        "url": {type: string, description: "URL is the server's Streamable HTTP endpoint. It is empty for a stdio server, whose command no card holds."}
        "compare": {allOf: [{$ref: "#/components/schemas/card.Compare"}], description: "Compare applies to every step."}
    card.MCPServer:
      x-go-type: card.MCPServer
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "MCPServer is a scenario's MCP server. With neither URL nor Command, whoever runs the scenario names one."
      type: object
      properties:
        "url": {type: string, description: "URL is the server's Streamable HTTP endpoint. It is empty for a stdio server, whose command no card holds."}
        "compare": {allOf: [{$ref: "#/components/schemas/card.Compare"}], description: "Compare applies to every step."}
        "command": {type: array, items: {type: string}, description: "Command is a stdio server's program and arguments. Only the command line reads it, from a local file: the appliance refuses a scenario that has one."}
    card.Message:
      x-go-type: card.Message
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Message is one WebSocket message. It has Text, Binary or Close."
      type: object
      required: ["at"]
      properties:
        "at": {$ref: "#/components/schemas/card.Moment"}
        "from_client": {type: boolean}
        "text": {type: string}
        "binary": {$ref: "#/components/schemas/card.Blob"}
        "close": {type: integer, description: "Close is a close frame's status code; Text is then its reason."}
    card.Moment:
      x-go-type: card.Moment
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Moment places an event in the capture."
      type: object
      required: ["ms", "step"]
      properties:
        "ms": {type: number}
        "step": {type: integer, description: "Step is the last step that had begun. It is NoStep where that is not known, as in an import."}
    card.Outcome:
      x-go-type: card.Outcome
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Outcome is how one step went in the capture."
      type: object
      required: ["status", "start_ms", "end_ms"]
      properties:
        "status": {$ref: "#/components/schemas/card.StepStatus"}
        "error": {type: string}
        "start_ms": {type: number}
        "end_ms": {type: number}
        "url": {type: string, description: "URL is the page's address after the step."}
        "found": {type: string, description: "Found is what the check of a failed step read. It is nil when that is not known."}
    card.Proof:
      x-go-type: card.Proof
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Proof is what a replay of the redacted card showed before the card was saved."
      type: object
      required: ["exact"]
      properties:
        "exact": {type: boolean, description: "Exact is set when every step and check went as in the capture, and no request missed."}
        "difference": {type: string, description: "Difference names the first thing that went otherwise, and its cause where that is known."}
    card.Redaction:
      x-go-type: card.Redaction
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Redaction records one secret that was replaced, without revealing it."
      type: object
      required: ["kind", "name", "stand_in", "count"]
      properties:
        "kind": {type: string, description: "Kind is the rule that found it, such as password, cookie or jwt."}
        "name": {type: string, description: "Name is the header, field or cookie that it was found in."}
        "stand_in": {type: string, description: "StandIn is the random value that the card holds in its place."}
        "count": {type: integer}
    card.Remap:
      x-go-type: card.Remap
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Remap answers requests that fit a pattern with one recorded exchange. It is a person's or an agent's statement that two requests mean the same."
      type: object
      required: ["pattern", "exchange"]
      properties:
        "pattern": {type: string}
        "exchange": {type: integer, description: "Exchange is an index into the card's exchanges."}
        "to": {type: string, description: "To names the exchange by a pattern, in place of Exchange. A card holds only the index."}
    card.Request:
      x-go-type: card.Request
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Request is what the page sent. A WebSocket's URL begins with ws or wss."
      type: object
      required: ["method", "url"]
      properties:
        "method": {type: string}
        "url": {type: string}
        "headers": {type: object, additionalProperties: {type: array, items: {type: string}}}
        "body": {$ref: "#/components/schemas/card.Blob"}
    card.Response:
      x-go-type: card.Response
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Response is what the server sent. The body is decoded, so Header holds no Content-Encoding."
      type: object
      required: ["at", "status"]
      properties:
        "at": {$ref: "#/components/schemas/card.Moment"}
        "status": {type: integer}
        "headers": {type: object, additionalProperties: {type: array, items: {type: string}}}
        "body": {allOf: [{$ref: "#/components/schemas/card.Blob"}], description: "Body is nil when it is empty or missing."}
        "body_missing": {type: boolean, description: "BodyMissing is set when the server sent a body that was not kept."}
        "chunks": {type: array, items: {$ref: "#/components/schemas/card.Chunk"}, description: "Chunks cut a streamed Body into the parts that arrived; their sizes add up to its size. Without them the body arrives whole at the exchange's End."}
        "encoded": {allOf: [{$ref: "#/components/schemas/card.Encoded"}], description: "Encoded is set when the server compressed the body."}
    card.Scenario:
      x-go-type: card.Scenario
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Scenario is a file of literal steps. Capturing it makes a card."
      type: object
      required: ["steps"]
      properties:
        "name": {type: string}
        "url": {type: string}
        "viewport": {$ref: "#/components/schemas/card.Viewport"}
        "device": {$ref: "#/components/schemas/card.Device"}
        "time_zone": {type: string}
        "locale": {type: string}
        "color_scheme": {type: string}
        "description": {type: string}
        "observed": {type: string}
        "expected": {type: string}
        "allow": {$ref: "#/components/schemas/card.Allow"}
        "timeout_ms": {type: integer, description: "TimeoutMS is that of every step that has none of its own."}
        "mcp": {allOf: [{$ref: "#/components/schemas/card.MCPServer"}], description: "MCP takes the place of URL in the scenario of an MCP app."}
        "include": {type: array, items: {type: string}, description: "Include names scenario files whose steps come first. Whoever reads the file puts them into Steps."}
        "steps": {type: array, items: {$ref: "#/components/schemas/card.Step"}}
    card.Source:
      x-go-type: card.Source
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Source tells how a card was made."
      allOf: [{type: string, enum: ["capture", "record", "import"]}]
    card.StackFrame:
      x-go-type: card.StackFrame
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "StackFrame is one call. Lines and columns count from 1."
      type: object
      required: ["url", "line", "column"]
      properties:
        "function": {type: string}
        "url": {type: string, description: "URL is the script's address, or its source file once mapped."}
        "line": {type: integer}
        "column": {type: integer}
    card.Step:
      x-go-type: card.Step
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Step is one literal step of a journey."
      type: object
      required: ["action"]
      properties:
        "action": {$ref: "#/components/schemas/card.Action"}
        "name": {type: string, description: "Name labels a check or a frame."}
        "selector": {type: string}
        "target": {$ref: "#/components/schemas/card.Target"}
        "frame": {type: string, description: "Frame is the selector of the iframe that holds the element. Nested frames are joined by \" >> \"."}
        "tab": {type: integer, description: "Tab counts pages in the order they opened, from 0."}
        "value": {type: string, description: "Value is the URL, text, key, option or file of a step that acts, the instruction of a manual step, or the form value that expect waits for."}
        "credential": {type: string, description: "Credential and Env name where a step takes its text from when it talks to a real backend. In a card, Value then holds the stand-in."}
        "env": {type: string}
        "to": {$ref: "#/components/schemas/card.Element"}
        "x": {type: integer, description: "X and Y are a point of the element, from its top left corner, or the offsets of a scroll."}
        "y": {type: integer}
        "dx": {type: integer, description: "DX and DY are how far a wheel turns, in pixels."}
        "dy": {type: integer}
        "button": {type: string, description: "Button is left, middle or right, and Modifiers are the keys that are held meanwhile."}
        "modifiers": {type: array, items: {type: string}}
        "ms": {type: integer}
        "dialog": {$ref: "#/components/schemas/card.Dialog"}
        "timeout_ms": {type: integer, description: "TimeoutMS bounds the wait for the element or condition; 0 is DefaultTimeoutMS."}
        "pause_ms": {type: integer, description: "PauseMS is how long a person waited before this step."}
        "full_page": {type: boolean}
        "text": {type: string}
        "contains": {type: string}
        "count": {type: integer}
        "bound": {type: string, description: "Bound makes Count a least or a greatest number of elements: at_least or at_most."}
        "state": {type: string, description: "State is visible, absent, enabled, disabled, checked or unchecked."}
        "request": {type: string, description: "Request makes Count the number of requests so far that fit this pattern."}
        "no_page_errors": {type: boolean}
        "url": {type: string, description: "URL is the tab's address: a path with its query, or a whole URL. A * stands for any text."}
        "attribute": {type: object, additionalProperties: {type: string}, description: "Attribute and Style hold the element's attributes and computed styles, by name."}
        "style": {type: object, additionalProperties: {type: string}}
        "transient": {type: boolean, description: "Transient judges a check at the first moment at which it holds, and not at rest."}
        "tool": {type: string, description: "Tool is called with Arguments, a JSON object."}
        "arguments": {nullable: true}
        "secret_argument": {type: string, description: "SecretArgument names a further argument, which takes the text of Credential or Env."}
        "uri": {type: string, description: "URI is the resource that read_resource reads."}
        "compare": {allOf: [{$ref: "#/components/schemas/card.Compare"}], description: "Compare applies to the calls that a step of an MCP app sets off."}
    card.StepStatus:
      x-go-type: card.StepStatus
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "StepStatus is how a step ended."
      allOf: [{type: string, enum: ["ok", "failed", "stopped", "skipped"]}]
    card.Support:
      x-go-type: card.Support
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Support is what a card says of its own replay."
      type: object
      required: ["level", "journey", "reasons"]
      properties:
        "level": {$ref: "#/components/schemas/card.SupportLevel"}
        "journey": {$ref: "#/components/schemas/card.JourneyExtent"}
        "reasons": {type: array, items: {$ref: "#/components/schemas/card.Limitation"}, description: "Reasons is empty exactly when Level is Supported."}
        "proof": {allOf: [{$ref: "#/components/schemas/card.Proof"}], description: "Proof is the card's, if it has one."}
    card.SupportLevel:
      x-go-type: card.SupportLevel
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "SupportLevel tells how faithfully a card replays."
      allOf: [{type: string, enum: ["supported", "limited", "blocked"]}]
    card.Target:
      x-go-type: card.Target
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Target names an element by what it means: Role with an exact Name, or one of TestID, Label and Text."
      type: object
      properties:
        "role": {type: string}
        "name": {type: string}
        "testid": {type: string}
        "label": {type: string}
        "text": {type: string}
        "within": {allOf: [{$ref: "#/components/schemas/card.Within"}], description: "Within narrows the search to one of several rows, items or the like."}
    card.Viewport:
      x-go-type: card.Viewport
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Viewport is the page's size in CSS pixels."
      type: object
      required: ["width", "height"]
      properties:
        "width": {type: integer}
        "height": {type: integer}
    card.Within:
      x-go-type: card.Within
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/card}
      description: "Within names the elements with a Role that hold an element whose whole text is Text."
      type: object
      required: ["role", "text"]
      properties:
        "role": {type: string}
        "text": {type: string}
    evidence.Answerer:
      x-go-type: evidence.Answerer
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Answerer is where an answer came from."
      allOf: [{type: string, enum: ["card", "app", "route", "live", "blocked", "miss", "rule"]}]
    evidence.Baseline:
      x-go-type: evidence.Baseline
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Baseline is the frames that a person accepted for a card and its revisions."
      type: object
      required: ["lineage", "renderer", "frames"]
      properties:
        "lineage": {type: string}
        "name": {type: string}
        "run": {type: string, description: "Run is the run that was promoted, and Card its card. A folder keeps neither, nor the time."}
        "card": {type: string}
        "promoted_at": {type: string, format: date-time}
        "renderer": {$ref: "#/components/schemas/evidence.Renderer"}
        "state": {type: boolean, description: "State and Routes are those of the promoted run. Only runs with the same are compared."}
        "routes": {type: array, items: {$ref: "#/components/schemas/evidence.Route"}}
        "pixels": {$ref: "#/components/schemas/evidence.PixelOptions"}
        "frames": {type: array, items: {$ref: "#/components/schemas/evidence.Frame"}}
    evidence.BaselineCheck:
      x-go-type: evidence.BaselineCheck
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "BaselineCheck is how a run's frames compare with a baseline."
      type: object
      required: ["against"]
      properties:
        "against": {allOf: [{$ref: "#/components/schemas/evidence.Baseline"}], description: "Against is the baseline as it stood when the run was queued."}
        "result": {allOf: [{$ref: "#/components/schemas/evidence.Likeness"}], description: "Result is absent until the run has ended, and when it broke."}
        "reason": {type: string, description: "Reason names the first difference, or says why there is no comparison."}
        "frames": {type: array, items: {$ref: "#/components/schemas/evidence.FrameDiff"}}
    evidence.Blocked:
      x-go-type: evidence.Blocked
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Blocked is something that a widget's Content Security Policy kept from it."
      type: object
      required: ["url", "directive", "step"]
      properties:
        "url": {type: string, description: "URL is an address, or a word such as eval."}
        "directive": {type: string}
        "step": {type: integer}
    evidence.Box:
      x-go-type: evidence.Box
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Box is a rectangle in CSS pixels from the viewport's top left corner."
      type: object
      required: ["x", "y", "width", "height"]
      properties:
        "x": {type: integer}
        "y": {type: integer}
        "width": {type: integer}
        "height": {type: integer}
    evidence.Call:
      x-go-type: evidence.Call
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Call is one request to an MCP server, by a step or by a widget."
      type: object
      required: ["step", "kind", "name", "ok"]
      properties:
        "step": {type: integer, description: "Step is the step that set it off: the last one that acted before it."}
        "kind": {$ref: "#/components/schemas/evidence.CallKind"}
        "name": {type: string, description: "Name is the tool's name, or the URI."}
        "arguments": {nullable: true}
        "ok": {type: boolean, description: "OK is set when the server gave a result that is not marked isError."}
        "result": {nullable: true, description: "Result is the whole result. For a widget it is how the host drew it."}
        "error": {type: string, description: "Error says why there is no result: a JSON-RPC error, or a server that failed."}
        "widget": {type: string, description: "Widget is the URI of the tool's widget, or the resource's own if it is one."}
    evidence.CallKind:
      x-go-type: evidence.CallKind
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "CallKind is what a call to an MCP server asked for."
      allOf: [{type: string, enum: ["tool", "resource", "widget"]}]
    evidence.Check:
      x-go-type: evidence.Check
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Check is the result of an expect step, or of comparing a step's calls to an MCP server with the card's."
      type: object
      required: ["name", "status", "expected", "actual", "step"]
      properties:
        "name": {type: string}
        "status": {$ref: "#/components/schemas/evidence.CheckStatus"}
        "expected": {type: string}
        "actual": {type: string}
        "step": {type: integer}
    evidence.CheckChange:
      x-go-type: evidence.CheckChange
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "CheckChange is a check whose result differs. A run that did not reach it has nil."
      type: object
      required: ["name", "step"]
      properties:
        "name": {type: string}
        "step": {type: integer}
        "before": {$ref: "#/components/schemas/evidence.Check"}
        "after": {$ref: "#/components/schemas/evidence.Check"}
    evidence.CheckStatus:
      x-go-type: evidence.CheckStatus
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "CheckStatus is pass or fail."
      allOf: [{type: string, enum: ["pass", "fail"]}]
    evidence.Code:
      x-go-type: evidence.Code
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Code is one delivered document, script or style sheet."
      type: object
      required: ["url", "kind", "from", "sha256"]
      properties:
        "url": {type: string}
        "kind": {$ref: "#/components/schemas/card.Kind"}
        "from": {$ref: "#/components/schemas/evidence.Answerer"}
        "sha256": {type: string}
    evidence.Comparison:
      x-go-type: evidence.Comparison
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Comparison is how one run differs from another. Its lists hold only what changed, but for Frames."
      type: object
      required: ["before", "after", "result", "before_status", "after_status"]
      properties:
        "before": {type: string, description: "Before and After are the ids of the runs."}
        "after": {type: string}
        "result": {$ref: "#/components/schemas/evidence.Likeness"}
        "reason": {type: string, description: "Reason says why the runs are not comparable, or where they first differ."}
        "notes": {type: array, items: {type: string}, description: "Notes name what else sets the runs apart, such as their apps."}
        "pixels": {$ref: "#/components/schemas/evidence.PixelOptions"}
        "before_status": {$ref: "#/components/schemas/evidence.Status"}
        "after_status": {$ref: "#/components/schemas/evidence.Status"}
        "divergence": {$ref: "#/components/schemas/evidence.Divergence"}
        "checks": {type: array, items: {$ref: "#/components/schemas/evidence.CheckChange"}}
        "console": {type: array, items: {$ref: "#/components/schemas/evidence.ConsoleChange"}}
        "requests": {type: array, items: {$ref: "#/components/schemas/evidence.RequestChange"}}
        "outline": {type: array, items: {$ref: "#/components/schemas/evidence.OutlineChange"}}
        "outline_omitted": {type: integer, description: "OutlineOmitted counts the changed lines that Outline had no room for."}
        "frames": {type: array, items: {$ref: "#/components/schemas/evidence.FrameDiff"}}
    evidence.ConsoleChange:
      x-go-type: evidence.ConsoleChange
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "ConsoleChange is a message that the runs logged a different number of times."
      type: object
      required: ["level", "text", "step", "before", "after"]
      properties:
        "level": {type: string}
        "text": {type: string}
        "source": {type: string}
        "uncaught": {type: boolean}
        "step": {type: integer, description: "Step is where one run logged it once more than the other ever did."}
        "before": {type: integer}
        "after": {type: integer}
    evidence.Delivery:
      x-go-type: evidence.Delivery
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Delivery tells how often an overlay's answer reached the page."
      type: object
      required: ["delivered", "count"]
      properties:
        "name": {type: string}
        "pattern": {type: string}
        "delivered": {type: boolean}
        "count": {type: integer}
        "answers": {type: array, items: {$ref: "#/components/schemas/evidence.Overlaid"}, description: "Answers are the first that differ from each other."}
    evidence.Dialog:
      x-go-type: evidence.Dialog
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Dialog is an alert, confirm or prompt that the page opened."
      type: object
      required: ["type", "message", "accepted", "step"]
      properties:
        "type": {type: string}
        "message": {type: string}
        "accepted": {type: boolean}
        "step": {type: integer}
    evidence.Divergence:
      x-go-type: evidence.Divergence
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Divergence is the first step at which two runs differ; 0 is the page's opening."
      type: object
      required: ["step", "kind", "detail"]
      properties:
        "step": {type: integer}
        "kind": {type: string, description: "Kind is step, url, request, check, console, dialog, download, pixels or outline."}
        "detail": {type: string}
    evidence.Download:
      x-go-type: evidence.Download
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Download is a file that the page saved."
      type: object
      required: ["name", "url", "size", "step"]
      properties:
        "name": {type: string}
        "url": {type: string}
        "sha256": {type: string}
        "size": {type: integer, format: int64}
        "step": {type: integer}
    evidence.Frame:
      x-go-type: evidence.Frame
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Frame is a PNG of the page."
      type: object
      required: ["name", "sha256", "step", "width", "height", "renderer"]
      properties:
        "name": {type: string}
        "sha256": {type: string}
        "path": {type: string, description: "Path is where a client saved the file."}
        "step": {type: integer}
        "width": {type: integer}
        "height": {type: integer}
        "renderer": {type: string, description: "Renderer is the fingerprint of what drew it."}
    evidence.FrameDiff:
      x-go-type: evidence.FrameDiff
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "FrameDiff is how a frame differs from an earlier one or from its baseline."
      type: object
      required: ["name", "step", "result", "changed"]
      properties:
        "name": {type: string}
        "step": {type: integer}
        "result": {$ref: "#/components/schemas/evidence.Likeness"}
        "reason": {type: string, description: "Reason describes the difference, or says why there is no comparison."}
        "before": {type: string, description: "Before, After and Diff are the hashes of PNGs, each empty when there is none."}
        "after": {type: string}
        "diff": {type: string}
        "changed": {type: integer, description: "Changed of Total pixels differ, all of them inside Box. The counts are 0 when the files are the same."}
        "total": {type: integer}
        "box": {$ref: "#/components/schemas/evidence.Box"}
    evidence.Harm:
      x-go-type: evidence.Harm
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Harm is an uncaught error or an unanswered write of an app, which the captured code did not have."
      type: object
      required: ["kind", "text", "step"]
      properties:
        "kind": {$ref: "#/components/schemas/evidence.HarmKind"}
        "text": {type: string, description: "Text is the error's first line, or the request's method and URL."}
        "detail": {type: string, description: "Detail is where the error was thrown, or why the request missed."}
        "step": {type: integer}
    evidence.HarmKind:
      x-go-type: evidence.HarmKind
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "HarmKind is a way in which changed code does harm."
      allOf: [{type: string, enum: ["error", "write"]}]
    evidence.HeaderChange:
      x-go-type: evidence.HeaderChange
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "HeaderChange is a policy header or a content type that the app sent, and that is not as recorded."
      type: object
      required: ["url", "name", "recorded", "sent"]
      properties:
        "url": {type: string, description: "URL is one of the pages, scripts or styles that had it."}
        "name": {type: string}
        "recorded": {type: string}
        "sent": {type: string}
    evidence.KeptCode:
      x-go-type: evidence.KeptCode
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "KeptCode is code of the app that a run on an app still took from the card. Such a run does not pass."
      type: object
      required: ["method", "url", "reason"]
      properties:
        "method": {type: string}
        "url": {type: string}
        "reason": {type: string}
    evidence.Lead:
      x-go-type: evidence.Lead
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Lead is an answer that holds what a failed check found, and so may be where it came from. Only a question proves it."
      type: object
      required: ["step", "method", "url", "exchange", "fields"]
      properties:
        "step": {type: integer, description: "Step is the check's."}
        "method": {type: string}
        "url": {type: string}
        "exchange": {type: integer}
        "fields": {type: string, description: "Fields are JSON pointers, where * is any item, or a sum or a product of them."}
    evidence.Likeness:
      x-go-type: evidence.Likeness
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Likeness is the result of a comparison."
      allOf: [{type: string, enum: ["same", "different", "not_comparable"]}]
    evidence.Mask:
      x-go-type: evidence.Mask
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Mask is an area whose pixels are not compared."
      type: object
      required: ["x", "y", "width", "height"]
      properties:
        "x": {type: integer}
        "y": {type: integer}
        "width": {type: integer}
        "height": {type: integer}
        "frame": {type: string, description: "Frame limits the mask to the frames with this name."}
    evidence.MatchRules:
      x-go-type: evidence.MatchRules
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "MatchRules say which differences between a request and its recording a project accepts, in all its cards. In a name, a host or a path, * stands for any text."
      type: object
      properties:
        "ignore_query": {type: array, items: {type: string}, description: "IgnoreQuery names query parameters."}
        "ignore_fields": {type: array, items: {type: string}, description: "IgnoreFields names fields of JSON, forms, GraphQL variables and socket messages, at any depth: clientVersion, meta.sentAt."}
        "ignore_hosts": {type: array, items: {type: string}, description: "IgnoreHosts names hosts whose requests get an empty answer in place of a miss."}
        "rewrite_paths": {type: array, items: {$ref: "#/components/schemas/evidence.Rewrite"}, description: "RewritePaths lists the paths that have moved, oldest move first."}
        "origin_aliases": {type: array, items: {type: array, items: {type: string}}, description: "OriginAliases lists groups of origins that stand for each other."}
    evidence.Measured:
      x-go-type: evidence.Measured
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Measured is one thing that a measurement counted."
      type: object
      required: ["detail"]
      properties:
        "selector": {type: string}
        "detail": {type: string}
        "box": {$ref: "#/components/schemas/evidence.Box"}
    evidence.Measurement:
      x-go-type: evidence.Measurement
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Measurement is a fact about the page, with no verdict."
      type: object
      required: ["name", "definition", "count"]
      properties:
        "name": {type: string}
        "definition": {type: string}
        "threshold": {type: string}
        "count": {type: integer, description: "Count may exceed len(Elements), which is bounded."}
        "elements": {type: array, items: {$ref: "#/components/schemas/evidence.Measured"}}
    evidence.Mend:
      x-go-type: evidence.Mend
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Mend tells of a miss that one kind of rule would have prevented. Whether the rule is right is for a person to say."
      type: object
      required: ["cause", "rule"]
      properties:
        "cause": {type: string, description: "Cause is the change in the app: \"GET /api/cart has a new parameter, locale\"."}
        "rule": {$ref: "#/components/schemas/evidence.MatchRules"}
    evidence.Miss:
      x-go-type: evidence.Miss
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Miss is a request that nothing could answer."
      type: object
      required: ["method", "url", "reason", "kind", "data", "step"]
      properties:
        "method": {type: string}
        "url": {type: string}
        "reason": {type: string}
        "nearest": {type: string, description: "Nearest is the URL of the most similar recorded exchange, and NearestExchange its index in the card."}
        "nearest_exchange": {type: integer}
        "kind": {$ref: "#/components/schemas/card.Kind"}
        "mend": {allOf: [{$ref: "#/components/schemas/evidence.Mend"}], description: "Mend is set when a project rule would have made it match."}
        "data": {type: boolean, description: "Data is set when the page wanted data, not the app's code."}
        "write": {type: boolean, description: "Write is set when it would have changed something on a server, and Report when it only told of the visit, as analytics do."}
        "report": {type: boolean}
        "step": {type: integer}
    evidence.Options:
      x-go-type: evidence.Options
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Options is how a run differs from a plain replay. A pattern is an optional method and a URL or a path, in which * stands for any text: \"POST /api/orders/*\", \"https://cdn.example.com/*\"."
      type: object
      properties:
        "state": {type: boolean, description: "State restores the card's final state in place of the journey."}
        "strict": {type: boolean, description: "Strict fails the run on any miss."}
        "trace": {type: boolean}
        "measure": {type: boolean}
        "coverage": {type: boolean}
        "sources": {type: boolean, description: "Sources lists the source files behind the code that was delivered. Coverage does so too."}
        "decisions": {type: boolean, description: "Decisions keeps the log of a replay's scheduler."}
        "no_timeline": {type: boolean, description: "NoTimeline plays the captured code without the card's timeline, as changed code always is."}
        "live": {type: boolean, description: "Live runs the journey against the real backend, in real time."}
        "app": {type: string, description: "App names the code under test: a URL, or a folder on the caller's side."}
        "serve": {type: boolean, description: "Serve has the caller start the app's own server at App, with the card to answer its calls."}
        "code_paths": {type: array, items: {type: string}, description: "CodePaths and DataPaths are patterns that move requests to the app or to the card."}
        "data_paths": {type: array, items: {type: string}}
        "match": {allOf: [{$ref: "#/components/schemas/evidence.MatchRules"}], description: "Match holds the project's rules."}
        "routes": {type: array, items: {$ref: "#/components/schemas/evidence.Route"}}
        "overlays": {type: array, items: {$ref: "#/components/schemas/evidence.Overlay"}}
        "remaps": {type: array, items: {$ref: "#/components/schemas/card.Remap"}}
    evidence.OutlineChange:
      x-go-type: evidence.OutlineChange
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "OutlineChange is a line that only one run's outline has."
      type: object
      required: ["added", "line", "text"]
      properties:
        "added": {type: boolean, description: "Added is set for a line of the later run. Line counts from 1 in its own outline."}
        "line": {type: integer}
        "text": {type: string}
    evidence.Overlaid:
      x-go-type: evidence.Overlaid
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Overlaid is an answer as the page got it, after all overlays."
      type: object
      required: ["method", "url"]
      properties:
        "method": {type: string}
        "url": {type: string}
        "status": {type: integer, description: "Status is absent for an answer that was dropped."}
        "body": {type: string, description: "Body is set when an overlay changed it, and Cut when it is only the start."}
        "cut": {type: boolean}
    evidence.Overlay:
      x-go-type: evidence.Overlay
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Overlay changes a recorded answer for one run. It applies to the requests that fit Pattern, or to those that Exchange answers."
      type: object
      properties:
        "name": {type: string}
        "pattern": {type: string}
        "exchange": {type: integer}
        "patch": {nullable: true, description: "Patch is a JSON patch (RFC 6902) and Merge a merge patch (RFC 7396)."}
        "merge": {nullable: true}
        "body": {type: string}
        "status": {type: integer}
        "headers": {type: object, additionalProperties: {type: string}, description: "Headers are set on the answer; an empty value removes the header."}
        "delay_ms": {type: integer, description: "DelayMS holds the answer longer and takes it out of the recorded order."}
        "drop": {type: boolean}
    evidence.Pages:
      x-go-type: evidence.Pages
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Pages tells where a run with an app got the pages that a server renders."
      type: object
      properties:
        "rendered": {type: boolean, description: "Rendered is set when the app's sealed server made them from the card's data."}
        "recorded": {type: boolean, description: "Recorded is set when they came from the card, so that only the app's scripts and styles were tested."}
        "unsealed": {type: string, description: "Unsealed is the first request that a server outside the seal answered with data of its own."}
        "fault": {type: string, description: "Fault is the first error or redirect that a server sent in place of what the capture got."}
        "fault_step": {type: integer, description: "FaultStep is the step in which it did."}
    evidence.PixelOptions:
      x-go-type: evidence.PixelOptions
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "PixelOptions loosen a comparison of frames. The zero value is exact."
      type: object
      properties:
        "threshold": {type: number, description: "Threshold, from 0 to 1, is the share of its range by which a colour channel may differ before its pixel counts as changed."}
        "masks": {type: array, items: {$ref: "#/components/schemas/evidence.Mask"}}
    evidence.Renderer:
      x-go-type: evidence.Renderer
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Renderer is what pixels depend on besides the card."
      type: object
      required: ["fingerprint", "chromium", "fonts", "arch"]
      properties:
        "fingerprint": {type: string, description: "Fingerprint is a hash of the other fields."}
        "chromium": {type: string}
        "fonts": {type: string}
        "arch": {type: string}
    evidence.Request:
      x-go-type: evidence.Request
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Request is one request of the run, in the order the page sent them."
      type: object
      required: ["method", "url", "kind", "step", "from", "start_ms"]
      properties:
        "method": {type: string}
        "url": {type: string}
        "kind": {$ref: "#/components/schemas/card.Kind"}
        "step": {type: integer}
        "from": {$ref: "#/components/schemas/evidence.Answerer"}
        "exchange": {type: integer, description: "Exchange is the index in the card of the exchange that answered."}
        "status": {type: integer}
        "failed": {type: boolean}
        "start_ms": {type: number}
        "recorded_url": {type: string, description: "RecordedURL is that exchange's, where it differs in a run that used rules."}
        "repeated": {type: boolean, description: "Repeated marks a write that was sent more often than in the capture, and may have had its effect twice."}
        "end_ms": {type: number, description: "EndMS is when the page had all of the answer; nil if it never did."}
        "last_message_ms": {type: number, description: "LastMessageMS is when a WebSocket or an event stream last gave a replayed page a message."}
        "caused_by": {type: string, description: "CausedBy is the method and URL of the page's request for which the app's server made this call."}
        "sha256": {type: string, description: "SHA256 is the hash of a document, script, style sheet, image or font that a replay delivered whole."}
    evidence.RequestChange:
      x-go-type: evidence.RequestChange
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "RequestChange is a request that one step sent a different number of times, or that was answered differently."
      type: object
      required: ["step", "method", "url", "before", "after"]
      properties:
        "step": {type: integer}
        "method": {type: string}
        "url": {type: string}
        "before": {type: integer, description: "Before and After count the calls."}
        "after": {type: integer}
        "before_answers": {type: array, items: {type: string}, description: "The answers are a status, miss, blocked, failed or pending for each call."}
        "after_answers": {type: array, items: {type: string}}
    evidence.Rewrite:
      x-go-type: evidence.Rewrite
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Rewrite says that the path From is now To: /api/v1/* and /api/v2/*."
      type: object
      required: ["from", "to"]
      properties:
        "from": {type: string}
        "to": {type: string}
    evidence.Route:
      x-go-type: evidence.Route
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Route sends the requests that fit a pattern to a server, or blocks them."
      type: object
      required: ["pattern", "to"]
      properties:
        "pattern": {type: string}
        "to": {type: string}
    evidence.Run:
      x-go-type: evidence.Run
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Run is one replay of a card."
      type: object
      required: ["id", "card", "status", "steps", "checks", "frames", "misses", "console", "requests"]
      properties:
        "id": {type: string}
        "card": {type: string}
        "lineage": {type: string}
        "name": {type: string}
        "status": {$ref: "#/components/schemas/evidence.Status"}
        "private": {type: boolean, description: "Private is set until a run ends that waits in a command's own queue, and not in a server's."}
        "reason": {type: string, description: "Reason says in one line why the run did not pass."}
        "error_code": {type: string, description: "ErrorCode is the stable code of a run with status error."}
        "options": {$ref: "#/components/schemas/evidence.Options"}
        "created_at": {type: string, format: date-time}
        "wall_ms": {type: integer, format: int64}
        "page_ms": {type: number}
        "renderer": {$ref: "#/components/schemas/evidence.Renderer"}
        "steps": {type: array, items: {$ref: "#/components/schemas/evidence.Step"}}
        "checks": {type: array, items: {$ref: "#/components/schemas/evidence.Check"}}
        "frames": {type: array, items: {$ref: "#/components/schemas/evidence.Frame"}}
        "misses": {type: array, items: {$ref: "#/components/schemas/evidence.Miss"}}
        "console": {type: array, items: {$ref: "#/components/schemas/card.ConsoleEntry"}}
        "requests": {type: array, items: {$ref: "#/components/schemas/evidence.Request"}}
        "calls": {type: array, items: {$ref: "#/components/schemas/evidence.Call"}, description: "Calls and Blocked are those of an MCP app."}
        "blocked": {type: array, items: {$ref: "#/components/schemas/evidence.Blocked"}}
        "server": {allOf: [{$ref: "#/components/schemas/evidence.Server"}], description: "Server is set when the app's own server was started for the run."}
        "pages": {$ref: "#/components/schemas/evidence.Pages"}
        "code": {type: array, items: {$ref: "#/components/schemas/evidence.Code"}, description: "Code lists the documents, scripts and styles that were delivered."}
        "overlays": {type: array, items: {$ref: "#/components/schemas/evidence.Delivery"}}
        "dialogs": {type: array, items: {$ref: "#/components/schemas/evidence.Dialog"}}
        "downloads": {type: array, items: {$ref: "#/components/schemas/evidence.Download"}}
        "rules": {type: array, items: {type: string}, description: "Rules names those of Options.Match that made a difference."}
        "changed_headers": {type: array, items: {$ref: "#/components/schemas/evidence.HeaderChange"}, description: "ChangedHeaders and KeptCode are those of a run on an app."}
        "kept_code": {type: array, items: {$ref: "#/components/schemas/evidence.KeptCode"}}
        "harm": {type: array, items: {$ref: "#/components/schemas/evidence.Harm"}, description: "Harm is what an app did that the captured code did not. It fails the run."}
        "leads": {type: array, items: {$ref: "#/components/schemas/evidence.Lead"}, description: "Leads are the answers that hold what failed checks found."}
        "outline": {type: string, description: "Outline is the accessibility outline of the final page, a line an element."}
        "measurements": {type: array, items: {$ref: "#/components/schemas/evidence.Measurement"}}
        "baseline": {allOf: [{$ref: "#/components/schemas/evidence.BaselineCheck"}], description: "Baseline is absent when no baseline was checked."}
        "executed": {type: array, items: {type: string}, description: "Executed lists the source files that ran, with Options.Coverage."}
        "unmapped": {type: array, items: {type: string}, description: "Unmapped lists the bundles that ran and have no source map, with Options.Coverage."}
        "sources": {type: array, items: {$ref: "#/components/schemas/evidence.Source"}, description: "Sources lists the files behind Code, with Options.Sources or Options.Coverage."}
        "blame": {type: string, description: "Blame is regression or finding, where a client has compared a failure with the base."}
        "blame_reason": {type: string}
        "experiment": {type: string, description: "Experiment is the id of the harden or shrink that made this run, which then stands in no list."}
        "warnings": {type: array, items: {type: string}, description: "Warnings name whatever may have kept this run from being exact."}
        "decisions": {type: array, items: {type: string}, description: "Decisions is what the scheduler decided, a line each, with Options.Decisions. Exact replays have the same."}
    evidence.Server:
      x-go-type: evidence.Server
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Server is the app's own server, which reprobox started for a run. Its calls are among the run's requests and misses, with the kind \"server\"."
      type: object
      required: ["attached"]
      properties:
        "attached": {type: string, description: "Attached says how its calls were taken."}
        "output": {type: string, description: "Output is the end of what it printed, redacted."}
        "outside": {type: array, items: {type: string}, description: "Outside names the connections and database files that it used past the seal."}
    evidence.Source:
      x-go-type: evidence.Source
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Source is a file behind the code that a run delivered: one that a source map names, or a page, script or style sheet as it was served."
      type: object
      required: ["file"]
      properties:
        "file": {type: string}
        "sha256": {type: string, description: "SHA256 leaves out what differs between a build and a dev server: white space, and the way in which imports and script tags name their files. It is empty when a map lacks the text."}
        "mapped": {type: boolean, description: "Mapped is set for a file that a source map names, and Bundle for one that was built from files that no map names."}
        "bundle": {type: boolean}
        "dependency": {type: boolean, description: "Dependency is set for code that is not the app's own."}
        "config": {type: boolean, description: "Config is set for a file of settings."}
        "top_level": {type: string, description: "TopLevel is the hash of a mapped script without the bodies of its functions."}
        "only_functions": {type: boolean, description: "OnlyFunctions is set when it holds nothing but imports and functions."}
    evidence.Status:
      x-go-type: evidence.Status
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Status is where a run stands."
      allOf: [{type: string, enum: ["queued", "running", "passed", "failed", "stopped", "error"]}]
    evidence.Step:
      x-go-type: evidence.Step
      x-go-type-import: {path: github.com/reprobox/reprobox/cardstore/evidence}
      description: "Step is how one step of the journey went."
      type: object
      required: ["action", "status"]
      properties:
        "action": {$ref: "#/components/schemas/card.Action"}
        "name": {type: string}
        "status": {$ref: "#/components/schemas/card.StepStatus"}
        "error": {type: string, description: "Error is set only when the step stopped the run."}
        "error_code": {type: string, description: "ErrorCode names the way in which an MCP server failed the step."}
        "start_ms": {type: number}
        "end_ms": {type: number}
        "url": {type: string, description: "URL is the page's address after the step."}
        "picture": {type: string, description: "Picture and Snapshot are a PNG and the DOM after the step, with Options.Trace or in an MCP app."}
        "snapshot": {type: string}
