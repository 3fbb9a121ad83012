package outbox

import "testing"

func TestOldServersAreRefused(t *testing.T) {
	for version, supported := range map[string]bool{
		"5.7.44-log": false, "8.0.36": true, "9.1.0": true,
		"10.5.23-MariaDB": false, "5.5.5-10.6.1-MariaDB": true, "10.11.6-MariaDB-0+deb12u1": true, "11.4.2-MariaDB": true,
	} {
		if err := checkServerVersion(version); (err == nil) != supported {
			t.Errorf("%s: %v", version, err)
		}
	}
}
