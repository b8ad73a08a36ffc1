<?xml version="1.0" encoding="UTF-8"?>
{% set totals %}tests="{{ cases | length }}" failures="{{ results['failure'] }}" errors="{{ results['error'] }}" skipped="{{ results['skipped'] }}"{% endset %}
<testsuites name="visual drift" {{ totals }}>
{# CI systems key a test's history on its suite's name, so that is the same every night. #}
<testsuite name="visual drift" {{ totals }}>
<properties>
<property name="run_id" value="{{ run.run_id }}"/>
{% if run.dashboard_url %}
<property name="dashboard" value="{{ run.dashboard_url }}"/>
{% endif %}
</properties>
{% for trace, verdict, summary, result in cases %}
{% if result %}
<testcase classname="drift" name="{{ trace }}"><{{ result }} type="{{ verdict }}" message="{{ verdict }}: {{ summary }}">{{ summary }}</{{ result }}></testcase>
{% else %}
<testcase classname="drift" name="{{ trace }}"/>
{% endif %}
{% endfor %}
<system-out>{{ run.headline }}
{% for hint in run.hints %}Note: {{ hint }}
{% endfor %}</system-out>
<system-err>{% for warning in run.warnings %}Warning: {{ warning }}
{% endfor %}</system-err>
</testsuite>
</testsuites>
