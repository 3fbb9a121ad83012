#!/bin/sh
# Usage: SMSD_TOKEN=... sh queue.sh
# The key makes it safe to try again: the person gets one text.
curl --silent --show-error --fail-with-body --max-time 30 --retry 3 \
	--header "Authorization: Bearer $SMSD_TOKEN" \
	--header 'Idempotency-Key: order-A17-shipped' \
	--json '{"phone": "+12025550101", "content": "Your order A17 has shipped."}' \
	"${SMSD_URL:-http://127.0.0.1:8025}/v1/messages"
