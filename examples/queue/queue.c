// Build: cc queue.c -o queue -lcurl
// Usage: SMSD_TOKEN=... ./queue PHONE TEXT KEY
// Running it again with the same key prints the same id, and sends nothing more.
#include <curl/curl.h>
#include <stdio.h>
#include <stdlib.h>

static void write_field(FILE *json, const char *name, const char *utf8) {
	fprintf(json, "\"%s\":\"", name);
	for (const unsigned char *c = (const unsigned char *)utf8; *c; c++)
		fprintf(json, *c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", *c);
	fputc('"', json);
}

int main(int argc, char **argv) {
	const char *base = getenv("SMSD_URL"), *token = getenv("SMSD_TOKEN");
	if (argc != 4 || !token) {
		fputs("usage: SMSD_TOKEN=... queue PHONE TEXT KEY\n", stderr);
		return 2;
	}
	char *body;
	size_t size;
	FILE *json = open_memstream(&body, &size);
	CURL *curl = curl_easy_init();
	if (!json || !curl)
		return 1;
	fputc('{', json);
	write_field(json, "phone", argv[1]);
	fputc(',', json);
	write_field(json, "content", argv[2]);
	fputc('}', json);
	fclose(json);

	char url[1024], key[1024], *escaped = curl_easy_escape(curl, argv[3], 0);
	snprintf(url, sizeof url, "%s/v1/messages", base ? base : "http://127.0.0.1:8025");
	snprintf(key, sizeof key, "Idempotency-Key: %s", escaped);
	struct curl_slist *headers = curl_slist_append(curl_slist_append(NULL, key), "Content-Type: application/json");
	curl_easy_setopt(curl, CURLOPT_URL, url);
	curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
	curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, token);
	curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
	curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
	curl_easy_setopt(curl, CURLOPT_TIMEOUT, 30L);

	long status = 0;
	CURLcode result = curl_easy_perform(curl); // prints the answer
	if (result != CURLE_OK)
		fprintf(stderr, "%s\n", curl_easy_strerror(result));
	curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
	curl_easy_cleanup(curl);
	curl_slist_free_all(headers);
	curl_free(escaped);
	free(body);
	return status == 202 ? 0 : 1;
}
