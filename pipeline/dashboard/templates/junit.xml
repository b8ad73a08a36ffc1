<?xml version="1.0" encoding="UTF-8"?>
{% set totals %}tests="{{ cases | length }}" failures="{{ results['failure'] }}" errors="{{ results['error'] }}" skipped="{{ results['skipped'] }}"{% endset %}
<testsuites name="visual drift" {{ totals }}>
<testsuite name="{{ run.run_id }}" {{ totals }}>
{% for trace, verdict, summary, result in cases %}
{% if result %}
<testcase classname="drift" name="{{ trace }}"><{{ result }} type="{{ verdict }}" message="{{ verdict }}: {{ summary }}">{{ summary }}</{{ result }}></testcase>
{% else %}
<testcase classname="drift" name="{{ trace }}"/>
{% endif %}
{% endfor %}
</testsuite>
</testsuites>
