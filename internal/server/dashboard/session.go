package dashboard

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

const (
	sessionCookie = "smsd_session"
	sessionLife   = 7 * 24 * time.Hour
)

// session is an expiry signed with the token. Nothing is stored, so it holds on
// every daemon and through restarts, and changing the token ends it.
func session(token string, expires int64) string {
	expiry := strconv.FormatInt(expires, 10)
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte("smsd dashboard session until " + expiry))
	return expiry + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

func (v *visit) hasSession() bool {
	cookie, err := v.r.Cookie(sessionCookie)
	if err != nil {
		return false
	}
	expiry, _, _ := strings.Cut(cookie.Value, ".")
	expires, err := strconv.ParseInt(expiry, 10, 64)
	token := v.app.Config.Server.Token
	return err == nil && token != "" && time.Now().Unix() < expires && hmac.Equal([]byte(cookie.Value), []byte(session(token, expires)))
}

func signedIn(next handler) handler {
	return func(v *visit) error {
		switch v.signedIn = v.hasSession(); {
		case v.signedIn:
			return next(v)
		case v.r.Method == http.MethodGet && v.r.URL.Path != "/":
			return v.redirect("/login?next=" + url.QueryEscape(v.r.URL.RequestURI()))
		default:
			return v.redirect("/login")
		}
	}
}

type loginForm struct {
	Next    string
	Refused bool
}

func loginPage(v *visit) error { return v.render("login", "Sign in", loginForm{Next: v.field("next")}) }

func login(v *visit) error {
	token := v.app.Config.Server.Token
	typed, wanted := sha256.Sum256([]byte(strings.TrimSpace(v.r.PostForm.Get("token")))), sha256.Sum256([]byte(token))
	if token == "" || !hmac.Equal(typed[:], wanted[:]) {
		return v.renderStatus(http.StatusForbidden, "login", "Sign in", loginForm{v.field("next"), true})
	}
	v.setCookie(sessionCookie, session(token, time.Now().Add(sessionLife).Unix()), sessionLife)
	return v.redirect(localAddress(v.field("next")))
}

// localAddress keeps a link to the login page from leading on to another site.
func localAddress(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return "/"
	}
	return (&url.URL{Path: "/" + strings.TrimLeft(parsed.Path, "/"), RawQuery: parsed.RawQuery}).String()
}

func logout(v *visit) error {
	v.setCookie(sessionCookie, "", -time.Second)
	return v.redirect("/login")
}
