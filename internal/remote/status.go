package remote

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"text/tabwriter"
	"time"

	"github.com/kiln/kiln/internal/link"
)

func writeTable(output io.Writer, rows [][]string) error {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		for i, cell := range row {
			row[i] = cmp.Or(cell, "-")
		}
		_, _ = fmt.Fprintln(table, strings.Join(row, "\t")) // A Builder never fails.
	}
	_ = table.Flush()
	_, err := io.WriteString(output, text.String())
	return err
}

func writeJSON(output io.Writer, value any) error {
	encoder := json.NewEncoder(output)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// ListDevices greets whatever is on each port, and lists the answers.
func ListDevices(ctx context.Context, ports []link.Port, output io.Writer) error {
	rows := make([][]string, len(ports))
	var probes sync.WaitGroup
	for i, port := range ports {
		probes.Go(func() {
			var id, chip string
			client, err := link.Open(ctx, port, link.Options{Patience: 2 * time.Second})
			state := "ready"
			switch {
			case errors.Is(err, link.ErrBusy):
				state = "in use"
			case errors.Is(err, link.ErrSilent):
				state = "no answer"
			case err != nil:
				state = err.Error()
			default:
				defer client.Close()
				info := client.Info()
				if id, chip = info.Fields["device"], info.Fields["chip"]; info.Number("safe_mode") != 0 {
					state = "safe mode"
				}
			}
			rows[i] = []string{port.Path, id, chip, state, port.Description}
		})
	}
	probes.Wait()
	return writeTable(output, append([][]string{{"PORT", "DEVICE", "CHIP", "STATE", "DESCRIPTION"}}, rows...))
}

// ShowInfo describes the device.
func (d *Device) ShowInfo(ctx context.Context, asJSON bool) error {
	modules, err := d.Modules(ctx)
	if err != nil {
		return err
	}
	info := d.Info()
	if asJSON {
		return writeJSON(d.Stdout, map[string]any{"port": d.Name(), "device": info.Fields, "modules": modules})
	}
	amount := func(name string) string { return spellSize(info.Number(name)) }
	rows := [][]string{
		{"port:", d.Name()},
		{"device:", info.Fields["device"]},
		{"chip:", info.Fields["chip"]},
		{"firmware:", info.Fields["firmware"]},
		{"bytecode:", info.Fields["bytecode"]},
		{"key:", cmp.Or(info.Key(), "none")},
		{"uptime:", (time.Duration(info.Number("uptime_ms")/1000) * time.Second).String()},
		{"reset:", info.Fields["reset_reason"]},
		{"safe mode:", map[bool]string{false: "no", true: "yes"}[info.Number("safe_mode") != 0]},
		{"memory:", fmt.Sprintf("%s free of %s; the least was %s, and the largest block is %s",
			amount("free_memory"), amount("total_memory"), amount("least_free_memory"), amount("largest_free_block"))},
		{"app space:", amount("free_app_space") + " free of " + amount("app_space")},
		{"storage:", amount("used_storage") + " used of " + amount("total_storage")},
		{"modules:", strings.Join(modules, " ")},
	}
	return writeTable(d.Stdout, rows)
}

// ShowApps lists the device's apps.
func (d *Device) ShowApps(ctx context.Context, asJSON bool) error {
	list, err := d.Apps(ctx)
	if err != nil {
		return err
	}
	if asJSON {
		all := []link.Fields{}
		for _, app := range list {
			all = append(all, app.Fields)
		}
		return writeJSON(d.Stdout, all)
	}
	if len(list) == 0 {
		d.Say("%s has no apps; kiln deploy installs one.", d.Name())
		return nil
	}
	rows := [][]string{{"APP", "STATE", "SOURCE", "SIZE", "HEAP", "PRIORITY", "CPU", "STARTS", "FAILURES"}}
	var notes string
	for _, app := range list {
		field := app.Fields
		rows = append(rows, []string{
			field["name"], field["state"], field["source"], spellSize(app.Number("size")),
			spellSize(app.Number("heap_used")) + " of " + spellSize(app.Number("heap_size")), field["priority"],
			(time.Duration(app.Number("cpu_us")/1000) * time.Millisecond).String(), field["starts"], field["failures"],
		})
		if reason := field["rolled_back"]; reason != "" {
			notes += fmt.Sprintf("The last deploy of %s was rolled back: %s\n", field["name"], reason)
		}
	}
	if err := writeTable(d.Stdout, rows); err != nil {
		return err
	}
	_, err = io.WriteString(d.Stdout, notes)
	return err
}
