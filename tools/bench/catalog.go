package main

import "fmt"

const million = 1_000_000

// catalog lists the cases in groups. The runs of a group's cases alternate.
func catalog() [][]benchCase {
	return [][]benchCase{
		{
			{name: "kannel/http", kannel: true, measure: httpDrain.kannel(kannelHTTPWindow)},
			{name: "drain/http", against: "kannel/http", measure: httpDrain.versusKannel(byEngine{sqlite: atLeast(2), mariadb: atLeast(1.3)})},
			{name: "intake/api", against: "kannel/http", measure: apiIntake},
			{name: "intake/receipts", against: "drain/http", measure: receiptIntake},
		},
		{
			{name: "kannel/smpp", kannel: true, measure: smppDrain.kannel(kannelSMPPWindow)},
			{name: "drain/smpp", against: "kannel/smpp", measure: smppDrain.versusKannel(byEngine{sqlite: atLeast(2), mariadb: atLeast(1.2)})},
		},
		{
			{name: "kannel/100ms", kannel: true, measure: slowDrain.kannel(slowDrain.window)},
			{name: "drain/100ms", measure: slowProvider},
		},
		{
			{name: "rate/50", once: true, measure: holdRate(50)},
			{name: "rate/1000", once: true, measure: holdRate(1000)},
			{name: "rate/5000", once: true, measure: holdRate(5000)},
			{name: "latency/insert", once: true, measure: insertLatency},
			{name: "latency/post", once: true, measure: postLatency},
		},
		{
			{name: "import/million", measure: importRows(million)},
			{name: "import/while-sending", once: true, measure: importWhileSending},
			{name: "import/ten-million", once: true, huge: true, measure: importRows(10 * million)},
		},
		extras(),
		// Last, because a server goes on writing the big fixtures out for a while.
		{
			{name: "scale/small", measure: smallQueue},
			{name: "scale/campaigns-in-runs", against: "scale/small", measure: manyCampaigns(inRuns)},
			{name: "scale/campaigns-in-rotation", against: "scale/small", measure: manyCampaigns(inRotation)},
			{name: "scale/campaigns-at-random", against: "scale/small", measure: manyCampaigns(atRandom)},
			{name: "scale/queue", against: "scale/small", once: true, measure: longQueue},
			{name: "scale/opt-outs", against: "scale/small", measure: manyOptOuts},
			{name: "scale/history", against: "scale/small", measure: longHistory},
			{name: "scale/cap", against: "scale/small", once: true, measure: cappedDrain},
		},
		{
			{name: "crowded/status", measure: crowdedStatus},
			{name: "crowded/show", measure: crowdedShow},
			{name: "crowded/commands", once: true, measure: crowdedCommands},
			{name: "crowded/api", once: true, measure: crowdedAPI},
			{name: "crowded/daemon", once: true, measure: crowdedDaemon},
			{name: "crowded/idle", once: true, measure: idleDaemon},
		},
	}
}

// extras are the cases that have no target, each at a small size and a large one.
func extras() []benchCase {
	const small = 100
	cases := []benchCase{{name: "extra/start-up", measure: startUp}}
	add := func(name string, large int, measure func(t *trial, n int)) {
		for _, size := range []int{small, large} {
			cases = append(cases, benchCase{
				name: fmt.Sprintf("extra/%s/%d", name, size), once: true,
				measure: func(t *trial) { measure(t, t.scaled(size, small)) },
			})
		}
	}
	add("xlsx", 50_000, importWorkbook)
	add("template", 50_000, importTemplate)
	add("chinese", 30_000, sendTexts(overHTTP, chineseText))
	add("multi-part-http", 30_000, sendTexts(overHTTP, longText))
	add("multi-part-smpp", 30_000, sendTexts(overSMPP, longText))
	add("receipts-smpp", 30_000, smppReceipts)
	add("insert", 50_000, plainInserts)
	add("api-arrays", 50_000, apiArrays)
	add("api-keys", 50_000, apiWithKeys)
	add("api-while-sending", 50_000, apiWhileSending)
	add("api-control", 50_000, apiControl)
	add("redis", 50_000, redisIntake)
	for _, g := range gateways {
		add("provider-"+g.settings.Type, 50_000, g.measure)
	}
	add("export", 200_000, export)
	add("purge", 200_000, purge)
	add("cancel", 100_000, cancel)
	add("retry", 50_000, retry)
	return cases
}
