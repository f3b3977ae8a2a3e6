package config

import (
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/reprobox/reprobox/appliance"
	"github.com/reprobox/reprobox/appliance/model"
	"github.com/reprobox/reprobox/cardstore/card"
)

// setting ties a field of the file to its variable, and says what it may hold.
type setting struct {
	field, variable string
	parse           func(text string) error
	check           func() error
}

func (c *Config) settings() []setting {
	return []setting{
		text("server", "REPROBOX_URL", &c.Server, optional(card.CheckURL)),
		text("", "REPROBOX_TOKEN", &c.Token, nil),
		text("home", "REPROBOX_HOME", &c.Home, nil),
		list("origins", "REPROBOX_ORIGINS", &c.Origins, card.CheckURL),
		list("allow_hosts", "REPROBOX_ALLOW_HOSTS", &c.AllowHosts, appliance.CheckHost),
		list("code_paths", "", &c.CodePaths, appliance.CheckPattern),
		{field: "match", check: func() error { return appliance.CheckMatchRules(c.Match) }},
		list("data_paths", "", &c.DataPaths, appliance.CheckPattern),
		{field: "redact", check: func() error { return appliance.CheckRedactRules(c.Redact) }},
		{field: "client_certificates", check: c.checkCertificates},
		text("serve_command", "", &c.ServeCommand, nil),
		text("serve_timeout", "REPROBOX_SERVE_TIMEOUT", &c.ServeTimeout, checkDuration),
		text("listen", "REPROBOX_LISTEN", &c.Listen, CheckListen),
		text("public_url", "REPROBOX_PUBLIC_URL", &c.PublicURL, optional(checkOrigin)),
		text("chromium", "REPROBOX_CHROMIUM", &c.Chromium, nil),
		text("sandbox", "REPROBOX_SANDBOX", &c.Sandbox, oneOf("auto", "require", "off")),
		number("workers", "REPROBOX_WORKERS", &c.Workers),
		text("run_timeout", "REPROBOX_RUN_TIMEOUT", &c.RunTimeout, checkDuration),
		text("stage_idle", "REPROBOX_STAGE_IDLE", &c.StageIdle, checkDuration),
		number("max_stages", "REPROBOX_MAX_STAGES", &c.MaxStages),
		text("log_level", "REPROBOX_LOG_LEVEL", &c.LogLevel, oneOf("debug", "info", "warn", "error")),
		text("", "REPROBOX_SECRET_KEY", &c.SecretKey, nil),
		text("s3.endpoint", "REPROBOX_S3_ENDPOINT", &c.S3.Endpoint, optional(card.CheckURL)),
		text("s3.bucket", "REPROBOX_S3_BUCKET", &c.S3.Bucket, nil),
		text("s3.region", "REPROBOX_S3_REGION", &c.S3.Region, nil),
		text("", "REPROBOX_S3_ACCESS_KEY", &c.S3.AccessKey, nil),
		text("", "REPROBOX_S3_SECRET_KEY", &c.S3.SecretKey, nil),
		text("nats_url", "REPROBOX_NATS_URL", &c.NATSURL, nil),
		numberUpTo(5, "nats_replicas", "REPROBOX_NATS_REPLICAS", &c.NATSReplicas),
		text("role", "REPROBOX_ROLE", &c.Role, CheckRole),
		numberUpTo(1e6, "queue_length", "REPROBOX_QUEUE_LENGTH", &c.QueueLength),
		numberUpTo(1e6, "request_rate", "REPROBOX_REQUEST_RATE", &c.RequestRate),
		number("max_attempts", "REPROBOX_MAX_ATTEMPTS", &c.MaxAttempts),
		numberUpTo(1<<20, "run_memory_mb", "REPROBOX_RUN_MEMORY_MB", &c.RunMemoryMB),
		number("jobs_per_browser", "REPROBOX_JOBS_PER_BROWSER", &c.JobsPerBrowser),
		numberUpTo(1e6, "keep_runs", "REPROBOX_KEEP_RUNS", &c.KeepRuns),
		text("run_retention", "REPROBOX_RUN_RETENTION", &c.RunRetention, checkDuration),
	}
}

func (s setting) set(text string) error {
	if err := s.parse(text); err != nil || s.check == nil {
		return err
	}
	return s.check()
}

func text(field, variable string, value *string, check func(string) error) setting {
	s := setting{field: field, variable: variable, parse: func(text string) error {
		*value = strings.TrimSpace(text)
		return nil
	}}
	if check != nil {
		s.check = func() error { return check(*value) }
	}
	return s
}

func list(field, variable string, values *[]string, check func(string) error) setting {
	parse := func(text string) error {
		*values = strings.Fields(strings.ReplaceAll(text, ",", " "))
		return nil
	}
	return setting{field, variable, parse, func() error {
		for _, value := range *values {
			if err := check(value); err != nil {
				return err
			}
		}
		return nil
	}}
}

func number(field, variable string, value *int) setting {
	return numberUpTo(1024, field, variable, value)
}

func numberUpTo(most int, field, variable string, value *int) setting {
	parse := func(text string) (err error) {
		if *value, err = strconv.Atoi(strings.TrimSpace(text)); err != nil {
			return fmt.Errorf("%q is not a whole number", text)
		}
		return nil
	}
	return setting{field, variable, parse, func() error {
		if *value < 0 || *value > most {
			return fmt.Errorf("%d is out of range; give 1 to %d, or 0 for the default", *value, most)
		}
		return nil
	}}
}

func optional(check func(string) error) func(string) error {
	return func(value string) error {
		if value == "" {
			return nil
		}
		return check(value)
	}
}

func oneOf(choices ...string) func(string) error {
	return func(value string) error {
		if !slices.Contains(choices, value) {
			return fmt.Errorf("%q is unknown; use one of %s", value, strings.Join(choices, ", "))
		}
		return nil
	}
}

// CheckRole returns an error unless a server can have the role; none is all the work.
func CheckRole(role string) error {
	return optional(oneOf(string(appliance.RoleAPI), string(appliance.RoleWorker)))(role)
}

// CheckListen returns an error unless a server can be told to listen on address.
func CheckListen(address string) error {
	_, port, err := net.SplitHostPort(address)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	if err != nil {
		return fmt.Errorf("%q is not a host and a port; write it like 127.0.0.1:8420", address)
	}
	return nil
}

func checkOrigin(address string) error {
	if err := card.CheckURL(address); err != nil {
		return err
	}
	if _, rest, _ := strings.Cut(strings.TrimSuffix(address, "/"), "://"); strings.ContainsAny(rest, "/?#@") {
		return fmt.Errorf("%q has more than a host and a port; write it like https://bugs.example.com", address)
	}
	return nil
}

func checkDuration(text string) error {
	d, err := model.ParseDuration(text)
	if err == nil && d == 0 {
		return fmt.Errorf("%q leaves no time; give more, such as 5m", text)
	}
	return err
}

// Duration reads a setting that [Load] has checked; one that is not set is 0.
func Duration(setting string) time.Duration {
	d, _ := model.ParseDuration(setting)
	return d
}
