package main

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/kiln/kiln/apps"
	"github.com/kiln/kiln/internal/project"
)

// appFlags are the settings that can differ from app to app.
type appFlags struct {
	env, priority, allow []string
	envFile              *string
	onFailure            apps.Action
	given                func(flag string) bool
}

func (f *appFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	f.given = flags.Changed
	flags.StringArrayVar(&f.env, "env", nil, "`[APP:]NAME=VALUE` for import.meta.env")
	f.envFile = addEnvFileFlag(command)
	flags.StringArrayVar(&f.priority, "priority", nil, "`APP:N`, a share of the processor from 1 to 16")
	flags.StringArrayVar(&f.allow, "allow", nil, "`APP:RIGHT`, where the right is device or apps")
	flags.Var(&f.onFailure, "on-failure", "restart-app, stop-app, restart-device or sleep, while other apps run")
}

// configure gives each file the name and settings of its project, and applies the flags over them.
func (f *appFlags) configure(files []string, heap int) ([]apps.Config, error) {
	variables, err := readEnvFile(*f.envFile)
	if err != nil {
		return nil, err
	}
	var configs []apps.Config
	for _, file := range files {
		p, err := project.App(file)
		if err != nil {
			return nil, err
		}
		config := p.App
		for n := 2; config.Name == "" || indexOfApp(configs, config.Name) >= 0; n++ {
			config.Name = p.App.Name + "-" + strconv.Itoa(n)
		}
		if f.given("heap") || config.Heap == 0 {
			config.Heap = heap
		}
		if f.given("on-failure") {
			config.OnFailure = f.onFailure
		}
		config.Env = map[string]string{}
		for _, variable := range variables {
			config.Env[variable.Name] = variable.Value
		}
		configs = append(configs, config)
	}
	for _, flag := range []struct {
		name   string
		values []string
		apply  func(config *apps.Config, setting string) error
	}{{"env", f.env, setEnv}, {"priority", f.priority, (*apps.Config).SetPriority}, {"allow", f.allow, (*apps.Config).Allow}} {
		for _, value := range flag.values {
			if err := applyToApps(configs, value, flag.apply); err != nil {
				return nil, fmt.Errorf("--%s %s: %w", flag.name, value, err)
			}
		}
	}
	return configs, nil
}

func indexOfApp(configs []apps.Config, name string) int {
	return slices.IndexFunc(configs, func(config apps.Config) bool { return config.Name == name })
}

// applyToApps gives a setting to the app that its prefix names, or without a prefix to all.
func applyToApps(configs []apps.Config, setting string, apply func(*apps.Config, string) error) error {
	if name, rest, ok := strings.Cut(setting, ":"); ok && !strings.Contains(name, "=") {
		index := indexOfApp(configs, name)
		if index < 0 {
			return fmt.Errorf("there is no app %q; an app has its file's name, without the extension, or its project's", name)
		}
		configs, setting = configs[index:index+1], rest
	}
	for i := range configs {
		if err := apply(&configs[i], setting); err != nil {
			return err
		}
	}
	return nil
}

func setEnv(config *apps.Config, setting string) error {
	name, value, ok := strings.Cut(setting, "=")
	if !ok || name == "" {
		return fmt.Errorf("%q is not NAME=VALUE", setting)
	}
	config.Env[name] = value
	return nil
}
