package simulator

import (
	"errors"

	"github.com/spf13/pflag"
	"github.com/valyala/fasthttp"
)

// serveBehaviour shows the Behaviour, after changing the fields that a POST names.
func (c *Carrier) serveBehaviour(ctx *fasthttp.RequestCtx) {
	behaviour := c.Behaviour()
	flags := pflag.NewFlagSet("behaviour", pflag.ContinueOnError)
	behaviour.AddFlags(flags)
	if ctx.IsPost() {
		var err error
		eachField(ctx, func(name, value string) { err = errors.Join(err, flags.Set(name, value)) })
		if err == nil && flags.NFlag() == 0 {
			err = errors.New("name what to change as form fields, such as outage=true")
		}
		if err = errors.Join(err, behaviour.Validate()); err != nil {
			writeError(ctx, fasthttp.StatusBadRequest, err.Error())
			return
		}
		c.Set(behaviour)
	}
	values := map[string]string{}
	flags.VisitAll(func(flag *pflag.Flag) { values[flag.Name] = flag.Value.String() })
	writeJSON(ctx, values)
}

// serveReply makes a person text the sender.
func (c *Carrier) serveReply(ctx *fasthttp.RequestCtx) {
	from, text := string(ctx.FormValue("from")), string(ctx.FormValue("text"))
	if !ctx.IsPost() || from == "" || text == "" {
		writeError(ctx, fasthttp.StatusBadRequest, "POST the form fields from and text")
		return
	}
	if err := c.Reply(from, text); err != nil {
		writeError(ctx, fasthttp.StatusConflict, err.Error())
		return
	}
	ctx.SetStatusCode(fasthttp.StatusAccepted)
}
